"""The guarantee behind each of our own generic tests, from its arguments in a manifest."""

import re
from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal
from typing import Any

from dbt_contracts_gen.dbt_project.known_tests import unquoted
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.escaping import decode_argument
from dbt_contracts_gen.sql.refs import parse_ref
from dbt_contracts_gen.yamlio.loading import as_number


def generated_guarantee(
    test_name: str, column: str | None, kwargs: Mapping[str, Any]
) -> p.Guarantee | None:
    """None for a test that only backs up a declared type. Odd arguments give an `Opaque`."""
    if test_name in ("dcg_fits_type", "dcg_columns"):
        return None
    try:
        return _guarantee(test_name, column, kwargs)
    except (KeyError, TypeError, ValueError, IndexError, ArithmeticError):
        return p.Opaque(test_name, repr(sorted(kwargs.items())), (column,) if column else None)


def _guarantee(test_name: str, column: str | None, kwargs: Mapping[str, Any]) -> p.Guarantee:
    path = (_name(column or ""), *map(_text, kwargs.get("field") or ()))
    columns = tuple((_name(name),) for name in kwargs.get("columns") or ())
    match test_name.removeprefix("dcg_"):
        case "not_null":
            return p.NotNull(path)
        case "unique":
            return p.Unique((path,))
        case "unique_combination":
            return p.Unique(columns)
        case "accepted_values":
            return p.AllowedValues(path, _values(kwargs))
        case "pattern":
            return p.Pattern(path, _text(kwargs["pattern"]))
        case "format":
            return p.Format(path, kwargs["format"])
        case "length":
            return p.Length(path, kwargs.get("minimum"), kwargs.get("maximum"))
        case "range":
            return p.Range(path, _interval(kwargs))
        case "multiple_of":
            return p.MultipleOf(path, Decimal(str(kwargs["divisor"])))
        case "unique_items":
            return p.UniqueItems(path)
        case "expression":
            return p.RowRule(_text(kwargs["expression"]))
        case "freshness":
            return p.Freshness(path[0], timedelta(seconds=kwargs["max_age_seconds"]))
        case "sql":
            query = re.sub(r"__table_(\w+?)__(?!\w)", r"\1", _text(kwargs["query"]))
            return p.SqlCheck(
                re.sub("__(model|schema|database)__", r"{\1}", query), _threshold(kwargs)
            )
        case "relationships":
            if (target := parse_ref(str(kwargs["to"]))) is None:
                raise ValueError("to")
            to_columns = tuple(map(_name, kwargs["to_columns"]))
            return p.Reference(
                tuple(c[0] for c in columns), target.name, to_columns, target.version
            )
        case "metric":
            window = kwargs.get("window_seconds")
            return p.Metric(
                p.MetricName(kwargs["metric"]),
                _threshold(kwargs),
                columns,
                bool(kwargs.get("percent")),
                _values(kwargs),
                _text(kwargs["pattern"]) if kwargs.get("pattern") else None,
                timedelta(seconds=window) if window else None,
                _name(kwargs["window_column"]) if window else None,
            )
        case _:
            raise KeyError(test_name)


def _text(value: Any) -> str:
    return decode_argument(str(value))


def _name(identifier: Any) -> str:
    return unquoted(_text(identifier))


def _values(kwargs: Mapping[str, Any]) -> tuple[p.Value, ...]:
    def value(item: Any) -> p.Value:
        if isinstance(item, bool):
            return item
        return _text(item) if kwargs.get("quote", True) else _bound(item)

    return tuple(map(value, kwargs.get("values") or ()))


def _bound(value: Any) -> Decimal | str | None:
    number = None if value is None else as_number(value)
    return str(value) if number is None and value is not None else number


def _interval(kwargs: Mapping[str, Any]) -> p.Interval:
    return p.Interval(
        _bound(kwargs.get("minimum")),
        _bound(kwargs.get("maximum")),
        bool(kwargs.get("exclusive_minimum")),
        bool(kwargs.get("exclusive_maximum")),
    )


def _threshold(kwargs: Mapping[str, Any]) -> p.Threshold:
    return p.Threshold(_interval(kwargs), bool(kwargs.get("outside")))
