"""What `dcg audit` prints."""

from dbt_contracts_gen.model.audit import Audit, Listing
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.reports.json_text import json_document
from dbt_contracts_gen.reports.tables import aligned, markdown_table


def render_audit(audit: Audit, output_format: str) -> str:
    if output_format == "json":
        return json_document({listing.key: listing.rows for listing in audit.listings})
    block = _markdown if output_format == "markdown" else _text
    blocks = [block(listing) for listing in audit.listings if listing.rows]
    return "\n\n".join([*blocks, f"{counted(audit.faults, 'thing')} to look at."]) + "\n"


def _cells(listing: Listing) -> list[list[str]]:
    headings = [key.replace("_", " ") for key in listing.rows[0]]
    rows = (["-" if v in (None, "") else str(v) for v in row.values()] for row in listing.rows)
    return [headings, *rows]


def _markdown(listing: Listing) -> str:
    headings, *rows = _cells(listing)
    return f"### {listing.title}\n\n{markdown_table(headings, rows)}"


def _text(listing: Listing) -> str:
    return "\n  ".join([listing.title, *aligned(_cells(listing), widest=60)])
