"""dbt's generic tests, written in a contract. Ours stand in for them, so no package is needed."""

from collections.abc import Iterator
from typing import Any

from dbt_contracts_gen.contracts.formats.engines import counting
from dbt_contracts_gen.contracts.formats.engines.parts import (
    Faulty,
    Meaning,
    Part,
    Place,
    Untestable,
)
from dbt_contracts_gen.contracts.formats.table import typed_values
from dbt_contracts_gen.dbt_project.known_tests import FILTERS, known_guarantees
from dbt_contracts_gen.dbt_project.written_tests import (
    STRICTNESS,
    TEST_KEYS,
    read_test,
    tests_on,
)
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.yamlio.data import children

_PACKAGES = ("", "dbt", "dbt_utils", "dbt_expectations", "dbt_constraints")
# Arguments that change what a test means, and that `known_guarantees` does not look at.
_UNAPPLIED = ("ignore_row_if", "group_by", "group_by_columns", "ignore_time_component")


def dbt_parts(body: Any, place: Place) -> Iterator[Part]:
    """One test, a list of them, or a piece of a properties file."""
    if isinstance(body, list):
        yield from (place.part(test, _test) for test in body)
    elif isinstance(body, dict) and (body.keys() & set(TEST_KEYS) or children(body, "columns")):
        yield from (place.part(test, _test) for test in tests_on(body))
        for column in children(body, "columns"):
            there = replace(place, path=(str(column.get("name")),))
            for part in (there.part(test, _test) for test in tests_on(column)):
                yield replace(part, text=f"{column.get('name')}: {part.text}")
    else:
        yield place.part(body, _test)


def _test(place: Place, written: Any) -> Iterator[Meaning]:
    if isinstance(written, dict):
        # The standards leave the form open, and people name the test in each of these ways.
        key = next((k for k in ("test", "type") if isinstance(written.get(k), str)), None)
        written = {"test_name" if k == key else k: value for k, value in written.items()}
        if len(written) != 1 and "test_name" not in written:
            raise Untestable("it does not say which test it is")
    test = read_test(written, None)
    config, arguments = test.config, test.arguments
    changed = [
        k for k, usual in STRICTNESS.items() if k != "where" and config.get(k, usual) != usual
    ]
    if odd := [*changed, *(key for key in _UNAPPLIED if arguments.get(key))]:
        raise Untestable(f"we do not apply its `{odd[0]}`")
    package, _, kind = test.kind.strip().rpartition(".")
    column = test.column or place.own_column()
    found = None
    if package in _PACKAGES:
        found = known_guarantees(kind, column, arguments, lambda name: (place.column(name).name,))
    if found is None:
        raise Untestable("we have no test like it; add it to the model's YAML, where it is kept")
    filters = [str(one) for one in (config.get("where"), *map(arguments.get, FILTERS)) if one]
    where = " and ".join(map(counting.enclosed, filters))
    warns = str(config.get("severity")).lower() == "warn"
    for guarantee in (_fitted(one, place) for one in found):
        name = str(test.name) if test.name else None
        yield Meaning(_filtered(guarantee, where, place) if where else guarantee, warns, name)


def _fitted(guarantee: p.Guarantee, place: Place) -> p.Guarantee:
    """In the contract's own names and types."""
    match guarantee:
        case p.AllowedValues(path, values):
            type_ = place.column(path[0]).type
            return p.AllowedValues(path, typed_values(list(values), type_, Location("")))
        case p.Reference(columns, to_model, to_columns, None):
            return place.reference(columns, to_model, to_columns)
        case p.Reference():
            raise Untestable("it is pinned to a version")
        case p.Range(_, interval) if not str(interval):
            raise Faulty("it has no bound")
        case p.Length(_, None, None) | p.Unique(()):
            raise Faulty("its arguments are empty")
        case p.Metric() if not str(guarantee.threshold):
            raise Faulty("it has no bound")
        case p.PrimaryKey():
            raise Untestable("declare a key with `primaryKey`")
        case _:
            return guarantee


def _filtered(guarantee: p.Guarantee, where: str, place: Place) -> p.Guarantee:
    match guarantee:
        case p.Unique(paths):
            names = [path[0] for path in paths]
            lone = len(names) == 1
            return counting.repeated(place, names, counting.NONE_AT_ALL, where, skip_nulls=lone)
        case p.Metric(p.MetricName.ROW_COUNT, threshold):
            return counting.measured("count(*)", threshold, where)
        case _:
            value = counting.rows_where(counting.breach(guarantee))
            column = next(iter(p.columns_of(guarantee)), None)
            return counting.measured(value, counting.NONE_AT_ALL, where, column)
