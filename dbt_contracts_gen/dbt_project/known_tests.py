"""What the generic tests of dbt, dbt_utils, dbt_expectations and dbt_constraints guarantee."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from decimal import Decimal
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.durations import parse_duration
from dbt_contracts_gen.sql.refs import parse_ref

# Arguments that limit a test to some rows.
FILTERS = ("row_condition", "condition", "from_condition")


def unquoted(name: str) -> str:
    name = name.strip()
    return name[1:-1] if name[:1] + name[-1:] in ('""', "``", "[]") and len(name) > 2 else name


class _Call(Struct, frozen=True):
    """Raises KeyError, TypeError or ValueError for arguments that we don't understand."""

    column_sql: str | None
    arguments: Mapping[str, Any]
    path_of: Callable[[str], p.ColumnPath]

    @property
    def column(self) -> p.ColumnPath:
        if not self.column_sql:
            raise KeyError("column_name")
        return self.path_of(self.column_sql)

    def many(self, *keys: str) -> list[Any]:
        found = next((self.arguments[key] for key in keys if key in self.arguments), None)
        if not isinstance(found, list):
            raise TypeError(keys)
        return found

    def columns(self, *keys: str) -> tuple[p.ColumnPath, ...]:
        if self.column_sql and not any(key in self.arguments for key in keys):
            return (self.column,)
        return tuple(self.path_of(str(name)) for name in self.many(*keys))

    def flag(self, key: str, default: bool) -> bool:
        return str(self.arguments.get(key, default)).lower() == "true"

    def number(self, key: str) -> Decimal | None:
        value = self.arguments.get(key)
        if value is None:
            return None
        if not (number := Decimal(str(value))).is_finite():
            raise ValueError(key)
        return number

    def interval(self, strict: bool) -> p.Interval:
        low, high = self.number("min_value"), self.number("max_value")
        return p.Interval(low, high, strict and low is not None, strict and high is not None)

    def refuse(self, *keys: str) -> None:
        if any(self.arguments.get(key) for key in keys):
            raise ValueError(keys)


def known_guarantees(
    name: str,
    column: str | None,
    arguments: Mapping[str, Any],
    path_of: Callable[[str], p.ColumnPath],
) -> list[p.Guarantee] | None:
    """None for a test that we don't know, or know only with other arguments."""
    try:
        return _READERS[name](_Call(column, arguments, path_of))
    except (KeyError, TypeError, ValueError, ArithmeticError, AttributeError):
        return None


def _values(call: _Call, quote_key: str, *keys: str) -> list[p.Value]:
    def value(item: Any) -> p.Value:
        if isinstance(item, int | float) and not isinstance(item, bool):
            return Decimal(str(item))
        if item is None or isinstance(item, bool):
            return item
        text = str(item)
        if not call.flag(quote_key, True) and len(text) > 1 and text[0] == text[-1] == "'":
            text = text[1:-1]
        return text.replace("''", "'")

    return [value(item) for item in call.many(*keys)]


def _allowed(quote_key: str, key: str) -> Callable[[_Call], list[p.Guarantee]]:
    return lambda call: [p.AllowedValues(call.column, tuple(_values(call, quote_key, key)))]


def _banned(quote_key: str, key: str) -> Callable[[_Call], list[p.Guarantee]]:
    def literal(value: p.Value) -> str:
        return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else str(value)

    return lambda call: [
        p.RowRule(f"{p.dotted(call.column)} <> {literal(value)}")
        for value in _values(call, quote_key, key)
    ]


def _reference(call: _Call) -> list[p.Guarantee]:
    if call.arguments.get("to_condition", "1=1").replace(" ", "") != "1=1":
        raise ValueError("to_condition")
    to = str(call.arguments["to"])
    target = parse_ref(to)
    name, version = (target.name, target.version) if target else (to.strip(), None)
    field = unquoted(str(call.arguments["field"]))
    return [p.Reference((p.dotted(call.column),), name, (field,), version)]


def _foreign_key(call: _Call) -> list[p.Guarantee]:
    target = parse_ref(str(call.arguments["pk_table_name"]))
    if target is None:
        raise ValueError("pk_table_name")
    own, single = call.arguments.get("fk_column_name"), call.arguments.get("pk_column_name")
    columns = (call.path_of(own),) if own else call.columns("fk_column_names")
    keys = tuple(map(unquoted, [single] if single else call.many("pk_column_names")))
    return [p.Reference(tuple(map(p.dotted, columns)), target.name, keys, target.version)]


def _range(call: _Call, strict: bool) -> list[p.Guarantee]:
    call.refuse("group_by")
    try:
        return [p.Range(call.column, call.interval(strict))]
    except ArithmeticError:  # a bound that is SQL, such as a date
        signs = {"min_value": ">" if strict else ">=", "max_value": "<" if strict else "<="}
        bounds = ((sign, call.arguments.get(key)) for key, sign in signs.items())
        return [p.RowRule(f"{call.column_sql} {s} {at}") for s, at in bounds if at is not None]


def _lengths(call: _Call) -> list[p.Guarantee]:
    step = call.flag("strictly", False)
    low, high = call.number("min_value"), call.number("max_value")
    shortest = None if low is None else int(low) + step
    return [p.Length(call.column, shortest, None if high is None else int(high) - step)]


def _expression(call: _Call) -> list[p.Guarantee]:
    return [p.RowRule(f"{call.column_sql or ''} {call.arguments['expression']}".strip())]


def _pair(call: _Call, sign: str) -> list[p.Guarantee]:
    return [p.RowRule(f"{call.arguments['column_A']} {sign} {call.arguments['column_B']}")]


def _row_count(call: _Call, interval: p.Interval) -> list[p.Guarantee]:
    call.refuse("group_by")
    return [p.Metric(p.MetricName.ROW_COUNT, p.Threshold(interval))]


def _filled_share(call: _Call) -> list[p.Guarantee]:
    call.refuse("group_by_columns")
    least, most = call.number("at_least"), call.number("at_most")
    if least is None:
        raise KeyError("at_least")
    nulls = p.Interval(100 - most * 100 if most and most < 1 else None, 100 - least * 100)
    return [p.Metric(p.MetricName.NULL_VALUES, p.Threshold(nulls), (call.column,), percent=True)]


def _recent(call: _Call, column: p.ColumnPath) -> list[p.Guarantee]:
    call.refuse("group_by_columns")
    age: timedelta | None = parse_duration(
        f"{call.arguments['interval']} {call.arguments['datepart']}"
    )
    if age is None:
        raise ValueError("datepart")
    return [p.Freshness(p.dotted(column), age)]


def _pattern(call: _Call) -> list[p.Guarantee]:
    call.refuse("flags")
    return [p.Pattern(call.column, str(call.arguments["regex"]))]


_READERS: dict[str, Callable[[_Call], list[p.Guarantee]]] = {
    "not_null": lambda call: [p.NotNull(call.column)],
    "unique": lambda call: [p.Unique((call.column,))],
    "accepted_values": _allowed("quote", "values"),
    "relationships": _reference,
    # dbt_utils
    "accepted_range": lambda call: _range(call, not call.flag("inclusive", True)),
    "expression_is_true": _expression,
    "not_accepted_values": _banned("quote", "values"),
    "not_null_proportion": _filled_share,
    "recency": lambda call: _recent(call, call.path_of(call.arguments["field"])),
    "relationships_where": _reference,
    "unique_combination_of_columns": lambda call: [
        p.Unique(call.columns("combination_of_columns"))
    ],
    # dbt_expectations
    "expect_column_to_exist": lambda call: [],
    "expect_column_values_to_not_be_null": lambda call: [p.NotNull(call.column)],
    "expect_column_values_to_be_unique": lambda call: [p.Unique((call.column,))],
    "expect_compound_columns_to_be_unique": lambda call: [p.Unique(call.columns("column_list"))],
    "expect_column_values_to_be_in_set": _allowed("quote_values", "value_set"),
    "expect_column_distinct_values_to_be_in_set": _allowed("quote_values", "value_set"),
    "expect_column_values_to_not_be_in_set": _banned("quote_values", "value_set"),
    "expect_column_values_to_be_between": lambda call: _range(call, call.flag("strictly", False)),
    "expect_column_values_to_match_regex": _pattern,
    "expect_column_value_lengths_to_be_between": _lengths,
    "expect_column_value_lengths_to_equal": lambda call: [
        p.Length(call.column, int(call.arguments["value"]), int(call.arguments["value"]))
    ],
    "expect_column_pair_values_A_to_be_greater_than_B": lambda call: _pair(
        call, ">=" if call.flag("or_equal", False) else ">"
    ),
    "expect_column_pair_values_to_be_equal": lambda call: _pair(call, "="),
    "expect_table_row_count_to_be_between": lambda call: _row_count(
        call, call.interval(call.flag("strictly", False))
    ),
    "expect_table_row_count_to_equal": lambda call: _row_count(
        call, p.Interval(call.number("value"), call.number("value"))
    ),
    "expect_row_values_to_have_recent_data": lambda call: _recent(call, call.column),
    # dbt_constraints
    "primary_key": lambda call: [p.PrimaryKey(tuple(map(p.dotted, call.columns("column_names"))))],
    "unique_key": lambda call: [p.Unique(call.columns("column_names"))],
    "foreign_key": _foreign_key,
}
