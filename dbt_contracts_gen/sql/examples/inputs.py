"""An input table: the values to try in each column, within what the table promises."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.types import DataType, Kind
from dbt_contracts_gen.sql.examples.jobs import Cell, Input, InputColumn, Link, literal, quoted
from dbt_contracts_gen.sql.examples.usage import Usage

_NUMBERS = (1, 2, 0, 5000, -1, 7, 250, 12345)
_TIMES = (
    "2024-01-15 09:30:00",
    "2024-01-16 00:00:00",
    "2024-02-29 23:59:59",
    "2023-12-31 12:00:00",
)
_ORDINARY: Mapping[Kind, tuple[str, tuple[Cell, ...]]] = {
    Kind.INTEGER: ("bigint", _NUMBERS),
    Kind.DECIMAL: ("decimal(18, 4)", (*_NUMBERS, 2.5, 0.125)),
    Kind.FLOAT: ("double", (*_NUMBERS, 2.5, 0.125)),
    Kind.TEXT: ("varchar", ("a", "b", "Ab", " a ", "", "a-b c")),
    Kind.BOOLEAN: ("boolean", (False, True)),
    Kind.DATE: ("date", tuple(moment[:10] for moment in _TIMES)),
    Kind.TIMESTAMP: ("timestamp", _TIMES),
    Kind.TIME: ("time", tuple(moment[11:] for moment in _TIMES)),
    Kind.UUID: ("uuid", tuple(f"00000000-0000-0000-0000-00000000000{n}" for n in (1, 2, 3))),
    Kind.JSON: ("json", ("{}",)),
    Kind.ARRAY: ("varchar[]", ("[a]", "[a, b]", "[]")),
}
TableOf = Callable[[p.Reference], str | None]  # the input that a reference points at


def input_of(
    table: str,
    label: str,
    names: Sequence[str],
    usage: Usage,
    guarantees: Sequence[p.Guarantee],
    table_of: TableOf,
) -> Input:
    own = {name.lower(): name for name in names}
    kept = [one for one in guarantees if own.keys() >= set(columns_in(one))]
    keys = [columns_in(one) for one in kept if isinstance(one, p.Unique | p.PrimaryKey)]
    links = (
        Link(own[one.columns[0].lower()], target, one.to_columns[0])
        for one in kept
        if isinstance(one, p.Reference) and len(one.to_columns) == 1 and (target := table_of(one))
    )
    columns = (
        _column(table, name, usage, [one for one in kept if name.lower() in columns_in(one)])
        for name in names
    )
    unique = tuple(tuple(own[name] for name in key) for key in keys)
    return Input(table, label, tuple(columns), unique, tuple(links))


def _column(table: str, name: str, usage: Usage, guarantees: list[p.Guarantee]) -> InputColumn:
    key = table, name
    kind, declared = usage.kind(key), usage.columns.get(key)
    type_, ordinary = _ORDINARY.get(kind, _ORDINARY[Kind.TEXT])
    # Few values make rows meet in a join.
    values = [*ordinary[: 3 if usage.is_joined(key) else None], *usage.boundaries(key, kind)]
    for one in guarantees:
        if isinstance(one, p.Range):
            bounds = (one.interval.minimum, one.interval.maximum)
            values += (_cell(bound, kind) for bound in bounds if bound is not None)
    for one in guarantees:
        if isinstance(one, p.AllowedValues):
            values = [_cell(value, kind) for value in one.values if value is not None]
    allowed = [value for value in values if all(_keeps(value, one) for one in guarantees)]
    is_required = any(isinstance(one, p.NotNull | p.PrimaryKey) for one in guarantees)
    return InputColumn(name, _sized(type_, declared), tuple(allowed) or (None,), is_required)


def _sized(type_: str, declared: DataType | None) -> str:
    is_sized = declared and declared.kind is Kind.DECIMAL and 0 < (declared.precision or 0) <= 38
    return str(declared) if is_sized else type_


def _cell(value: p.Value, kind: Kind) -> Cell:
    if not isinstance(value, Decimal):
        return value
    return str(value) if kind is Kind.TEXT else int(value) if value == int(value) else float(value)


def _keeps(value: Cell, guarantee: p.Guarantee) -> bool:
    """A first sifting. The queries of `violations` have the last word."""
    if isinstance(guarantee, p.Range):
        span, is_text = guarantee.interval, isinstance(value, str)
        ends = (span.minimum, span.exclusive_minimum, 1), (span.maximum, span.exclusive_maximum, -1)
        for bound, is_exclusive, side in ends:
            if bound is not None and isinstance(bound, str) == is_text:
                own: Any = value if is_text else Decimal(str(float(value or 0)))
                if (own == bound and is_exclusive) or ((own > bound) - (own < bound)) == -side:
                    return False
    if isinstance(guarantee, p.Length) and isinstance(value, str):
        return (guarantee.minimum or 0) <= len(value) <= (guarantee.maximum or len(value))
    return True


def columns_in(guarantee: p.Guarantee) -> tuple[str, ...]:
    """In lower case. A field of a struct counts as a column that no table has."""
    return tuple(p.dotted(path).lower() for path in p.columns_of(guarantee))


def violations(guarantee: p.Guarantee, table: str, table_of: TableOf) -> str | None:
    """A query for the rows that break it. None for a promise about a whole table, or a service."""
    names = list(map(quoted, columns_in(guarantee)))
    if isinstance(guarantee, p.Unique | p.PrimaryKey):
        nulls = " or ".join(f"{name} is null" for name in names)
        having = f"or {nulls}" if isinstance(guarantee, p.PrimaryKey) else ""
        having = having or (f"and not ({nulls})" if len(names) == 1 else "")
        return f"select 1 from {table} group by {', '.join(names)} having count(*) > 1 {having}"
    tests = list(_tests(guarantee, names, table_of))
    return f"select 1 from {table} where not ({' and '.join(tests)})" if tests else None


def _tests(guarantee: p.Guarantee, names: list[str], table_of: TableOf) -> Iterator[str]:
    match guarantee:
        case p.NotNull():
            yield f"{names[0]} is not null"
        case p.AllowedValues(values=values) if any(value is not None for value in values):
            listed = (literal(str(value)) for value in values if value is not None)
            yield f"{names[0]} in ({', '.join(listed)})"
        case p.Range(interval=span):
            ends = (
                (">", span.exclusive_minimum, span.minimum),
                ("<", span.exclusive_maximum, span.maximum),
            )
            for sign, is_exclusive, bound in (end for end in ends if end[2] is not None):
                yield f"{names[0]} {sign}{'' if is_exclusive else '='} {literal(bound)}"
        case p.Length(minimum=least, maximum=most):
            yield f"length({names[0]}) between {least or 0} and {2**31 if most is None else most}"
        case p.Pattern(pattern=pattern):
            yield f"regexp_matches({names[0]}::varchar, {literal(pattern)})"
        case p.MultipleOf(divisor=divisor):
            yield f"{names[0]} % {divisor} = 0"
        case p.RowRule(expression=expression):
            yield f"({expression}\n)"
        case p.Reference(to_columns=(column,)) if target := table_of(guarantee):
            others = f"select {quoted(column)} from {target} where {quoted(column)} is not null"
            yield f"({names[0]} is null or {names[0]} in ({others}))"
