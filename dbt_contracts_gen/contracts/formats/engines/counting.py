"""Queries for the checks that no simpler promise can say, such as those with a filter."""

from collections.abc import Sequence
from decimal import Decimal

from dbt_contracts_gen.contracts.formats.engines.parts import Place, Untestable
from dbt_contracts_gen.dbt_project.known_tests import unquoted
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.records import replace

NONE_AT_ALL = p.Threshold(p.Interval(Decimal(0), Decimal(0)))
FIELD = "{field}"


def measured(
    value: str, threshold: p.Threshold, where: str | None, column: p.ColumnPath | None = None
) -> p.SqlCheck:
    """`value` is an aggregate in our words, and `where` a condition in the user's."""
    query = f"select {value} from {{model}}" + (f" where {where}" if where else "")
    if where and ("\\" in value or "length(" in value):
        raise Untestable("with a filter, we have no SQL for it that fits every warehouse")
    # A query that is all ours names its dialect, and so is translated for each warehouse.
    return p.SqlCheck(query, threshold, column, None if where else "duckdb")


def rows_where(condition: str, *, percent: bool = False) -> str:
    count = f"count(case when {condition} then 1 end)"
    return f"coalesce(1e2 * {count} / nullif(count(*), 0), 0)" if percent else count


def repeated(
    place: Place,
    written: Sequence[str],
    threshold: p.Threshold,
    where: str | None,
    *,
    percent: bool = False,
    skip_nulls: bool = True,
) -> p.SqlCheck:
    """How many values occur more than once, however often each does."""
    columns = [place.column(name) for name in written]
    pairs = zip(written, columns, strict=True)
    names = [name if unquoted(name) == column.name else column.name for name, column in pairs]
    path = (columns[0].name,) if len(columns) == 1 else None
    names = [FIELD] if path else names
    filters = [enclosed(where)] if where else []
    total = "select count(*) from {model}" + "".join(f" where {one}" for one in filters)
    filters += (f"{name} is not null" for name in names if skip_nulls)
    rows = "{model}" + (f" where {' and '.join(filters)}" if filters else "")
    groups = f"select count(*) as copies from {rows} group by {', '.join(names)}"
    query = f"select count(*) from ({groups}) as dcg_groups where copies > 1"
    if percent:
        query = f"select coalesce(1e2 * ({query}) / nullif(({total}), 0), 0)"
    return p.SqlCheck(query, threshold, path)


def enclosed(sql: str) -> str:
    """A comment at the end of the user's SQL must not take the bracket with it."""
    return f"({sql}\n)" if "--" in sql else f"({sql})"


def breach(guarantee: p.Guarantee) -> str:
    """The condition that is true for a row that breaks it."""
    match guarantee:
        case p.NotNull():
            return f"{FIELD} is null"
        case p.AllowedValues(_, values):
            return f"not ({is_among(values)})"
        case p.Range(_, interval):
            return _outside(FIELD, interval)
        case p.Length(_, low, high):
            ends = (None if end is None else Decimal(end) for end in (low, high))
            return _outside(f"length({FIELD})", p.Interval(next(ends), next(ends)))
        case p.RowRule(expression):
            return f"not {enclosed(expression)}"
        case _:
            raise Untestable("we cannot test it together with a filter or another condition")


def is_among(values: Sequence[p.Value]) -> str:
    literals = [_literal(value) for value in values if value is not None]
    return f"{FIELD} in ({', '.join(literals)})" if literals else "1 = 0"


def _outside(value: str, interval: p.Interval) -> str:
    sides = (replace(interval, maximum=None), replace(interval, minimum=None))
    return f"not ({' and '.join(f'{value} {side}' for side in sides if str(side)) or '1 = 1'})"


def _literal(value: p.Value) -> str:
    if not isinstance(value, str):
        return str(value).lower()
    if "{" in value:
        raise Untestable("one of its values could be taken for a placeholder")
    return "'" + value.replace("'", "''") + "'"
