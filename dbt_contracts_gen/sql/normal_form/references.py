"""A column's name, a path into a struct, or a table's alias that stands for its whole row."""

import re
from typing import Any

from sqlglot import exp

from dbt_contracts_gen.sql.normal_form.columns import Column, Columns, Rest, either
from dbt_contracts_gen.sql.normal_form.scope import Fault, Scope, table_column
from dbt_contracts_gen.sql.normal_form.terms import AGGREGATE, Term
from dbt_contracts_gen.sql.parsing import may_name_a_column
from dbt_contracts_gen.sql.words import OTHER_COLUMNS, UNKNOWN

_ONLY_UNKNOWN = re.compile(rf"{UNKNOWN}\w{{12}}", re.IGNORECASE)
# Each hands on one of the rows that it is given, or a list of them. That is how BigQuery users
# pick the latest row: `array_agg(t order by at desc limit 1)[offset(0)]`.
_PICKS = ("field", "present", "aggregate", "arrayagg", "anyvalue", "limit", "order", "bracket")


def reference(node: exp.Column, scope: Scope) -> Term:
    parts = [part for part in node.parts if not isinstance(part, exp.Star)]
    names = [scope.reading.name(part) for part in parts]
    value, used = _start(names, node, scope)
    if OTHER_COLUMNS in names[used - 1].lower():
        value = Term("each", (value,), scope.reading.jinja())
    for part in parts[used:]:
        value = member(value, part.name)
    return value


def _start(names: list[str], node: Any, scope: Scope) -> tuple[Term, int]:
    """The column that a dotted name starts with, and how many of the names that took."""
    first, reading = names[0], scope.reading
    for index in range(len(names) - 1) if len(names) > 1 else ():
        source, name = scope.source(names[index]), names[index + 1]
        if source and not (index and scope.has(first)):
            found = source.find(name)
            if not source.has(name) and not index and scope.has(first):  # a struct of that name
                inside = member(scope.column(first) or Term("missing"), name)
                found = either(filter(None, (found, inside)))
            if found and (column := table_column(found)):
                reading.columns_named.add(column)
            return found or _unlisted(name, node, scope), index + 2
    if _ONLY_UNKNOWN.fullmatch(first) and not scope.has(first):
        return Term("unknown", [scope.columns.whole] * may_name_a_column(node), first), 1
    if scope.is_ambiguous(first):
        reading.faults.setdefault(Fault("ambiguous", first), node)
    source = scope.source(first) if len(names) == 1 else None
    if source and reading.dialect == "bigquery" and not source.has(first):
        return source.spelled_out().whole, 1
    if len(names) == 1 and _is_a_total_s_alias(first, node, scope):
        return scope.aliases[first], 1
    found = scope.column(first)
    if source and not scope.has(first) and first not in scope.aliases:
        found = either(filter(None, (found, source.spelled_out().whole)))
    return found or _unlisted(".".join(names), node, scope), 1


def _is_a_total_s_alias(name: str, node: Any, scope: Scope) -> bool:
    """In `having`, a column of that name would have to be grouped by, or inside an aggregate."""
    alias = scope.aliases.get(name)
    if not (alias and alias.marks & AGGREGATE) or scope.has(name) or name in scope.shadowed:
        return False
    clause = node.find_ancestor(exp.Having, exp.AggFunc, exp.Anonymous, exp.Filter, exp.Select)
    if not isinstance(clause, exp.Having):
        return False
    select: Any = clause.parent
    parts = [*select.expressions, *filter(None, [select.args.get("group")])]
    named = (column for part in parts for column in part.find_all(exp.Column))
    return all(scope.reading.name(column) != name for column in named)


def _unlisted(name: str, node: Any, scope: Scope) -> Term:
    if UNKNOWN in name.lower():
        return Term("unknown", (scope.columns.whole,), name)
    return scope.reading.missing(name, node)


def member(value: Term, name: str) -> Term:
    """A field of a struct. Its name is kept as written, since case counts in JSON."""
    return _picked(value, name.lower()) or Term("member", (value,), name)


def members(value: Term) -> Columns:
    """`value.*`."""
    record = value
    while record.op in _PICKS and record.args:
        record = record.args[0]
    names = record.data if record.op == "record" and isinstance(record.data, tuple) else ("*",)
    listed = [Column(name, member(value, name)) for name in names if name != "*"]
    return Columns([*listed, *([Rest(lambda name: member(value, name))] * ("*" in names))])


def _picked(value: Term, name: str) -> Term | None:
    if value.op == "record" and isinstance(value.data, tuple):
        pairs = list(zip(value.data, value.args, strict=True))
        if value.data.count(name) == 1 and name != "*":
            return value.args[value.data.index(name)]
        unlisted = [arg for key, arg in pairs if Column(key, arg).is_pattern or key in ("*", name)]
        return Term("member", unlisted, name) if unlisted else None
    inner = _picked(value.args[0], name) if value.op in _PICKS and value.args else None
    return inner and value.with_args((inner, *value.args[1:]))
