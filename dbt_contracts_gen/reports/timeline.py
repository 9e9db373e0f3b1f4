"""`dcg status` as a table, as JSON, or as a calendar of the deprecation dates."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

import msgspec

from dbt_contracts_gen.model.timeline import VersionStatus
from dbt_contracts_gen.reports.escaping import one_line
from dbt_contracts_gen.reports.tables import aligned

_HEADINGS = ("version", "table", "state", "date", "days left", "read by")
_CALENDAR_LINE_BYTES = 75


def render_status(rows: Sequence[VersionStatus], output_format: str, today: date) -> str:
    if output_format == "json":
        document = {"format": 1, "today": today, "versions": msgspec.to_builtins(rows)}
        return json.dumps(document, indent=2, default=str) + "\n"
    if output_format == "ics":
        return "".join(map(_folded, _calendar(rows, today)))
    if not rows:
        return "No model has a contract or versions.\n"
    return "".join(f"{line}\n" for line in aligned([_HEADINGS, *map(_cells, rows)]))


def _cells(row: VersionStatus) -> tuple[str, ...]:
    is_both = row.latest and not row.column and row.state != "latest"
    return (
        row.label,
        row.table,
        f"latest, {row.state}" if is_both else row.state,
        str(row.deprecation_date or "-"),
        "-" if row.days_left is None else str(row.days_left),
        _readers(row) or "-",
    )


def _readers(row: VersionStatus) -> str:
    names = (r.name if r.kind == "model" else f"{r.name} ({r.kind})" for r in row.readers)
    return ", ".join(dict.fromkeys(names))


def _calendar(rows: Sequence[VersionStatus], today: date) -> Iterator[str]:
    yield from ("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//dbt-contracts-gen//status//EN")
    for row in rows:
        if day := row.deprecation_date:
            readers = f"Still read by {_readers(row)}." if row.readers else "No reader is known."
            yield "BEGIN:VEVENT"
            yield f"UID:{_escaped(row.label)}@dbt-contracts-gen"
            yield f"DTSTAMP:{today:%Y%m%d}T000000Z"
            yield f"DTSTART;VALUE=DATE:{day:%Y%m%d}"
            yield f"DTEND;VALUE=DATE:{min(day, date.max - timedelta(1)) + timedelta(1):%Y%m%d}"
            yield f"SUMMARY:{_escaped(row.label)} may be removed"
            yield f"DESCRIPTION:{_escaped(f'Table {row.table}. {readers}')}"
            yield "END:VEVENT"
    yield "END:VCALENDAR"


def _escaped(text: str) -> str:
    return re.sub(r"[\\;,]", r"\\\g<0>", one_line(text))


def _folded(line: str) -> str:
    parts = [""]
    for character in line:
        if len((parts[-1] + character).encode()) > _CALENDAR_LINE_BYTES:
            parts.append(" ")
        parts[-1] += character
    return "".join(f"{part}\r\n" for part in parts)
