"""A warehouse's query history, exported as CSV or JSON, as evidence of who reads a table."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.system.text import decode

# Ours first, then the warehouses' own.
_TEXT = ("query_text", "query", "statement_text", "querytxt")
_USER = ("user_name", "user_email", "executed_by", "usename", "rolname", "user")
_TIME = ("start_time", "creation_time", "starttime")
_FIX = "export the result of the query that `dcg retire --history-sql WAREHOUSE` prints"
_BY_DBT = re.compile(r'"app"\s*:\s*"dbt"')
_WITHHELD = re.compile(r"(?:<[^<>]*>)?")  # empty, `<redacted>` or `<insufficient privilege>`
_NOT_CODE = re.compile(r"'(?:[^']|'')*'|--[^\n]*|/\*.*?\*/", re.DOTALL)


class Query(Struct, frozen=True):
    text: str
    user: str | None = None
    day: str | None = None


def read_query_history(path: Path) -> list[Query]:
    at = Location(str(path))
    try:
        text = decode(path.read_bytes(), str(path))
        rows = list(_json_rows(text) if text.lstrip()[:1] in ("[", "{") else _csv_rows(text, at))
    except OSError as error:
        raise DcgError(f"cannot read it: {error.strerror}", "correct the path", at) from None
    except (ValueError, csv.Error, RecursionError) as error:
        raise DcgError(f"the file is not whole CSV or JSON: {error}", _FIX, at) from None
    queries = []
    for row in rows:
        named = {_key(key): value for key, value in row.items()} if isinstance(row, dict) else {}
        if named.keys().isdisjoint(_TEXT):
            raise DcgError("the export has no `query_text` column", _FIX, at)
        sql, user, time = (_first(named, keys) for keys in (_TEXT, _USER, _TIME))
        queries.append(Query(sql or "", user, time and time[:10]))
    if queries and all(_WITHHELD.fullmatch(query.text) for query in queries):
        raise DcgError(
            "the export holds no query's text", "export it as a role that may see it", at
        )
    return queries


def readers_of(queries: Iterable[Query], table: str) -> list[tuple[str, int, str | None]]:
    """Each user, with their number of queries and the last day. dbt's own queries don't count."""
    name = rf"""(?:\b(?:from|join)\s|[.,])\s*["`\[]?{re.escape(table)}["`\]]?(?![\w$-]|\s*\.)"""
    reads = re.compile(name, re.IGNORECASE)
    counts: Counter[str] = Counter()
    last: dict[str, str] = {}
    for query in (query for query in queries if table.lower() in query.text.lower()):
        if reads.search(_NOT_CODE.sub(" ", query.text)) and not _BY_DBT.search(query.text):
            user = query.user or "someone"
            counts[user] += 1
            last[user] = max(last.get(user, ""), query.day or "")
    return [(user, count, last[user] or None) for user, count in counts.most_common()]


def _json_rows(text: str) -> Iterator[Any]:
    if text.lstrip().startswith("["):
        return iter(json.loads(text))
    return (json.loads(line) for line in text.split("\n") if line.strip())


def _csv_rows(text: str, at: Location) -> Iterator[dict[str, str]]:
    text = re.sub(r"\Asep=.\r?\n", "", text.lstrip())
    header = re.split(r"[\r\n]", text, maxsplit=1)[0]
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text, newline="")
    reader = csv.DictReader(lines, delimiter=max(",;\t|", key=header.count), strict=True)
    if set(map(_key, reader.fieldnames or ())).isdisjoint(_TEXT):
        raise DcgError("the export has no `query_text` column", _FIX, at)
    for row in reader:
        if None in row:
            raise csv.Error(f"line {reader.line_num} has more values than the header has names")
        yield row


def _key(name: Any) -> str:
    return str(name).strip().lower().replace(" ", "_")


def _first(row: dict[str, Any], keys: tuple[str, ...]) -> str | None:
    return next((str(row[key]).strip() for key in keys if row.get(key)), None)
