"""What `dcg audit` prints."""

from dbt_contracts_gen.model.audit import Audit, Listing
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.reports.escaping import one_line
from dbt_contracts_gen.reports.impact import as_json, markdown_table


def render_audit(audit: Audit, output_format: str) -> str:
    if output_format == "json":
        return as_json({listing.key: listing.rows for listing in audit.listings})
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
    rows = [[*map(one_line, row)] for row in _cells(listing)]
    widths = [min(max(map(len, column)), 60) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n  ".join([listing.title, *lines])
