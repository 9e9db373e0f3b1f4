"""A check as Soda's own data contracts spell it, which is how the ODCS reference shows one."""

from typing import Any

from dbt_contracts_gen.contracts.formats.engines.parts import Faulty
from dbt_contracts_gen.yamlio.loading import written

_SHORTHANDS = {
    "no_missing_values": ("missing_count", "= 0"),
    "no_invalid_values": ("invalid_count", "= 0"),
    "no_duplicate_values": ("duplicate_count", "= 0"),
    "rows_exist": ("row_count", "> 0"),
}
_AGES = {"freshness_in_days": "d", "freshness_in_hours": "h", "freshness_in_minutes": "m"}
_OPERATORS = {
    "must_be": "=",
    "must_not_be": "!=",
    "must_be_greater_than": ">",
    "must_be_greater_than_or_equal_to": ">=",
    "must_be_less_than": "<",
    "must_be_less_than_or_equal_to": "<=",
    "must_be_between": "between",
    "must_be_not_between": "not between",
}
_NAMING = ("type", "column", "columns")


def as_sodacl(check: dict[str, Any], own_column: str | None) -> dict[str, Any]:
    kind = str(check["type"])
    metric, implied = _SHORTHANDS.get(kind, ("freshness" if kind in _AGES else kind, None))
    limits = [implied] if implied else []
    for key in check.keys() & _OPERATORS.keys():
        ends = check[key] if isinstance(check[key], list) else [check[key]]
        limits.append(f"{_OPERATORS[key]} {' and '.join(map(written, ends))}{_AGES.get(kind, '')}")
    if len(limits) != 1:
        raise Faulty("it needs one threshold")
    named = check.get("columns") or check.get("column") or own_column or []
    columns = ", ".join(map(written, named if isinstance(named, list) else [named]))
    options = {
        key.removesuffix("_sql").replace("_", " "): value
        for key, value in check.items()
        if key not in _OPERATORS and key not in _NAMING
    }
    return {f"{metric}{'' if metric == 'row_count' else f'({columns})'} {limits[0]}": options}
