"""Tables as a Python module of Pandera schemas for pandas."""

import keyword
from collections.abc import Iterator, Sequence

from dbt_contracts_gen.contracts.writing.exported import Exported, plain
from dbt_contracts_gen.exports.table import ExportedTable, exported, identifier, pattern_of
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.interface import Column
from dbt_contracts_gen.model.types import NUMERIC_KINDS, DataType, Kind

_DTYPES = {Kind.TEXT: "string", Kind.BOOLEAN: "boolean", Kind.DATE: "datetime64[us]"}
_COMPARABLE = (*NUMERIC_KINDS, Kind.DATE, Kind.TIMESTAMP)


def export_pandera(tables: Sequence[ExportedTable]) -> Exported:
    """Text reaches the module only through `repr`, so none of it can become code."""
    taken = {"pa", *(word.lower() for word in keyword.kwlist)}
    blocks = ["\n".join(_schema(t, identifier(t.interface.name, taken))) for t in tables]
    return exported("\n\n".join(["import pandera.pandas as pa", *blocks]) + "\n", tables)


def _schema(table: ExportedTable, variable: str) -> Iterator[str]:
    yield f"{variable} = pa.DataFrameSchema("
    yield "    {"
    for column in table.interface.columns:
        yield f"        {column.name!r}: pa.Column("
        yield from (f"            {argument}," for argument in _arguments(table, column))
        yield "        ),"
    yield "    },"
    keys = []
    for promise in table.binding:
        paths = p.columns_of(promise.guarantee)
        is_flat = all(len(path) == 1 for path in paths)
        if isinstance(promise.guarantee, p.Unique) and len(paths) > 1 and is_flat:
            table.keep(promise)
            keys.append([path[0] for path in paths])
    if keys:
        yield f"    unique={keys!r},"
    yield f"    name={table.interface.label!r},"
    if table.interface.description:
        yield f"    description={table.interface.description!r},"
    yield "    coerce=True,"
    yield ")"


def _arguments(table: ExportedTable, column: Column) -> Iterator[str]:
    path = (column.name,)
    if dtype := column.type and _dtype(column.type):
        yield repr(dtype)
    checks: list[str] = []
    for promise in table.on(path):
        if found := list(_checks(promise.guarantee, table.kind_of(path))):
            table.keep(promise)
            checks += (f"pa.Check{call}" for call in found)
    if checks:
        yield f"checks=[{', '.join(checks)}]"
    yield f"nullable={not table.keep_required(path)}"
    if column.description:
        yield f"description={column.description!r}"


def _dtype(type_: DataType) -> str | None:
    """Types that can hold a null. A decimal has none, because a float would round it."""
    bits = type_.bits or 64
    match type_.kind:
        case Kind.INTEGER if bits <= 64:
            return f"{'U' if type_.unsigned else ''}Int{bits}"
        case Kind.FLOAT:
            return f"float{bits}"
        case Kind.TIMESTAMP:
            return "datetime64[ns, UTC]" if type_.zoned else "datetime64[us]"
        case _:
            return _DTYPES.get(type_.kind)


def _checks(guarantee: p.Guarantee, kind: Kind) -> Iterator[str]:
    if kind is Kind.TEXT and (pattern := pattern_of(guarantee)):
        yield f".str_contains({pattern!r})"
    match guarantee:
        case p.Unique():  # Pandera's own `unique` takes two nulls for duplicates
            yield "(lambda column: column.isna() | ~column.duplicated(), name='unique')"
        case p.AllowedValues(_, values) if kind in (Kind.TEXT, Kind.BOOLEAN, Kind.INTEGER):
            yield f".isin({[plain(value) for value in values if value is not None]!r})"
        case p.Length(_, shortest, longest) if kind is Kind.TEXT:
            yield f".str_length(min_value={shortest}, max_value={longest})"
        case p.Range(_, interval) if kind in _COMPARABLE:
            low = "gt" if interval.exclusive_minimum else "ge"
            high = "lt" if interval.exclusive_maximum else "le"
            for method, bound in ((low, interval.minimum), (high, interval.maximum)):
                if bound is not None and kind is Kind.DECIMAL:
                    compared = f"column.astype('Float64').{method}({plain(bound)!r})"
                    yield f"(lambda column: {compared}, name={f'{method} {bound}'!r})"
                elif bound is not None:
                    yield f".{method}({plain(bound)!r})"
