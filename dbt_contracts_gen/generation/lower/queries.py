"""A quality check's SQL, with its placeholders and table names turned into dbt's relations."""

import re

from msgspec import Struct

from dbt_contracts_gen import sql
from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.adapters.tables.common import FOREIGN_MEANINGS
from dbt_contracts_gen.generation.lower.runnable import MODEL, TEXT_OR_COMMENT, fault_in
from dbt_contracts_gen.generation.lower.scope import Scope, Subject
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.sql.answers import CheckFault, Mention

# Plain identifiers, so that the query still parses. The test's macro puts the relations in.
SCHEMA, DATABASE = "__schema__", "__database__"
_PLACEHOLDERS = (
    dict.fromkeys(("model", "object", "table"), MODEL)
    | dict.fromkeys(("schema", "dataset"), SCHEMA)
    | dict.fromkeys(("database", "catalog", "project"), DATABASE)
)
_COLUMN_WORDS = ("field", "column", "property")
_PLACEHOLDER = rf"""{TEXT_OR_COMMENT}|(["`]?)\$?\{{([A-Za-z_]\w*)\}}\1"""


class Resolved(Struct, frozen=True):
    query: str  # for `dcg_sql`
    tables: dict[str, str]  # the ref of each other table that it reads
    fault: CheckFault | None


def resolve_query(
    query: str,
    dialect: str | None,
    column: str | None,
    subject: Subject,
    scope: Scope,
    at: Location | None,
    *,
    is_zero: bool,
) -> Resolved:
    """`is_zero` says that the check passes on 0."""
    text = _fill_placeholders(query, column, subject.interface.name, at)
    text = re.sub(rf"(?:(?:{DATABASE}|{SCHEMA})\.)+{MODEL}", MODEL, text)
    ours = scope.adapter.dialect
    theirs = _dialect_of(dialect, subject) or ours
    bare = re.sub(TEXT_OR_COMMENT, lambda found: " " * len(found[0]), text, flags=re.DOTALL)
    if ";" in bare:
        raise DcgError("a quality check is one statement", "split it into several checks", at)
    tables = _obvious_tables(bare, subject, scope) if theirs == ours else None
    if tables is None:
        tables = sql.tables_in(text, (theirs, ours))
    if tables is None:
        fault = fault_in(text, (theirs, ours), subject)
        if not (MODEL in text and theirs == ours) and not (fault and fault.is_certain):
            fix = "write {model} for the table, in this warehouse's dialect"
            fault = CheckFault("its SQL could not be parsed", fix)
        return Resolved(text, {}, fault)
    refs: dict[str, str] = {}
    for name, start, end, has_alias in sorted(tables, key=lambda table: -table[1]):
        if found := scope.find(name, subject):
            key = found.subject.interface.name if found.subject else name
            stand_in = MODEL if found.subject is subject else f"__table_{key}__"
            if found.subject is not subject:
                refs[key] = found.call
            # Columns may be qualified by the name that the table had.
            is_used = not has_alias and re.search(rf"{re.escape(name)}\W?\.", text, re.IGNORECASE)
            alias = f" as {text[start:end].rpartition('.')[2]}" if is_used else ""
            text = f"{text[:start]}{stand_in}{alias}{text[end:]}"
    fault = fault_in(text, (theirs, ours), subject, is_zero=is_zero)
    query = text if theirs == ours else sql.transpile(text, theirs, ours)
    return Resolved(query, dict(sorted(refs.items())), fault)


def _fill_placeholders(query: str, column: str | None, table: str, at: Location | None) -> str:
    def fill(match: re.Match[str]) -> str:
        text, word = match[0], match[2]
        if text[0] == "'":
            return re.sub(r"\$?\{(?:model|object|table)\}", table, text)
        if word is None:
            return " "
        if word in _COLUMN_WORDS and column is None:
            fix = "move the check to a column, or write the column's name"
            raise DcgError(f"`{{{word}}}` has no meaning in a check on a whole table", fix, at)
        if word not in (*_PLACEHOLDERS, *_COLUMN_WORDS):
            fix = suggest(word, (*_PLACEHOLDERS, *_COLUMN_WORDS))
            raise DcgError(f"`{{{word}}}` is not a placeholder", fix, at)
        return _PLACEHOLDERS.get(word) or column or ""

    filled = re.sub(_PLACEHOLDER, fill, query, flags=re.DOTALL)
    return "\n".join(line.rstrip() for line in filled.split("\n")).strip().rstrip("; \n")


def _dialect_of(named: str | None, subject: Subject) -> str | None:
    for name in (named or "", *(server.type for server in subject.contract.servers)):
        if adapter := find_adapter(name):
            return adapter.dialect
        if name.lower() in FOREIGN_MEANINGS:
            return name.lower()
    return None


def _obvious_tables(bare: str, subject: Subject, scope: Scope) -> list[Mention] | None:
    """Where each model's name stands alone after `from` or `join`, sqlglot need not be loaded."""
    columns = {column.name.lower() for column in subject.interface.columns}
    mentions = []
    for word in re.finditer(r"[\w-]+", bare):
        if scope.knows(word[0]):
            before, after = bare[: word.start()].split()[-1:], bare[word.end() :].lstrip()[:1]
            is_table = before and before[0].lower() in ("from", "join") and after not in (".", "(")
            if not is_table or word[0].lower() in columns:
                return None
            mentions.append((word[0], word.start(), word.end(), True))
    return mentions
