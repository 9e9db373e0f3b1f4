"""Common slips that a warehouse refuses. Only what is certain is noted."""

from collections.abc import Iterator
from typing import Any

from sqlglot import exp

from dbt_contracts_gen.sql.normal_form import terms as t
from dbt_contracts_gen.sql.normal_form.columns import Columns
from dbt_contracts_gen.sql.normal_form.scope import Fault, Scope
from dbt_contracts_gen.sql.normal_form.terms import Term

_UNSURE = (
    "either",
    "first of",
    "column or alias",
    "position",
    "unknown",
    "pattern",
    "each",
    "missing",
    "values",
    "rest",
)


def faults_of(
    select: exp.Select, columns: Columns, keys: list[Term], scope: Scope
) -> Iterator[Fault]:
    if where := None if scope.outer else select.args.get("where"):
        calls = where.find_all(exp.Window, exp.Count, exp.Sum, exp.Avg, exp.Min, exp.Max)
        for call in (
            call
            for call in calls
            if call.parent_select is select and not isinstance(call.parent, exp.Dot)
        ):
            yield Fault(
                "misplaced", "a window function" if isinstance(call, exp.Window) else "an aggregate"
            )
    # Postgres takes any column of a table whose primary key is grouped by.
    if scope.reading.dialect != "postgres":
        yield from (Fault("ungrouped", name) for name in _ungrouped(select, columns, keys, scope))


def _ungrouped(
    select: exp.Select, columns: Columns, keys: list[Term], scope: Scope
) -> Iterator[str]:
    group = select.args.get("group")
    is_total = not group and any(value.marks & t.AGGREGATE for value in columns.values)
    if not (is_total or (group and keys and not group.args.get("all"))) or columns.is_open:
        return
    if any(part.op in _UNSURE for part in t.parts_of(keys, t.in_this_row)):
        return
    for item, column in zip(select.expressions, columns.listed, strict=False):
        inner: Any = item.unalias()
        if item.is_star or len(select.expressions) != len(columns.listed):
            return
        is_alias = isinstance(inner, exp.Column) and not inner.table and _is_alias(inner, select)
        if isinstance(inner, exp.Column) and not is_alias and column.value.marks & t.ROW:
            parts = list(t.parts_of([column.value], t.in_this_row))
            if not any(part in keys or part.op in _UNSURE for part in parts):
                yield column.name


def _is_alias(column: exp.Column, select: exp.Select) -> bool:
    others = (item for item in select.expressions if item.unalias() is not column)
    return any(item.alias.lower() == column.name.lower() for item in others)
