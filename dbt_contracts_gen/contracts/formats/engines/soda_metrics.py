"""SodaCL's metrics, counted as Soda Core 3 counts them."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.contracts.formats.engines import counting
from dbt_contracts_gen.contracts.formats.engines.counting import FIELD
from dbt_contracts_gen.contracts.formats.engines.parts import Faulty, Place, Untestable
from dbt_contracts_gen.contracts.formats.engines.soda_thresholds import allows_none
from dbt_contracts_gen.contracts.formats.table import typed_values
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.interface import Column
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.text_formats import FORMATS
from dbt_contracts_gen.model.types import NUMERIC_KINDS, Kind
from dbt_contracts_gen.yamlio.loading import as_number, written

_SPREADS = ("stddev", "stddev_pop", "stddev_samp", "variance", "var_pop", "var_samp")
_OF_NUMBERS = ("min", "max", "avg", "sum", *_SPREADS)
_OF_LENGTHS = ("min_length", "max_length", "avg_length")
_LENGTH_KEYS = ("valid length", "valid min length", "valid max length")
_VALIDITY_KEYS = (
    *("valid values", "valid regex", "valid format", "valid min", "valid max", *_LENGTH_KEYS),
    *("invalid values", "missing values"),
)


def refuse_options(config: Mapping[str, Any], *known: str) -> None:
    """An option that we passed over would make our test say something else."""
    if unknown := sorted(config.keys() - set(known)):
        raise Untestable(f"we do not test its option `{unknown[0]}`")


class SodaMetric(Struct, frozen=True):
    place: Place
    name: str
    arguments: Sequence[str]
    config: Mapping[str, Any]  # without what only describes the check, and without its alerts

    @property
    def percent(self) -> bool:
        return self.name.endswith("_percent")

    @property
    def where(self) -> str | None:
        return str(self.config.get("filter") or "").strip() or None

    @property
    def column(self) -> Column:
        if len(self.arguments) != 1:
            raise Faulty(f"`{self.name}` takes one column")
        return self.place.column(self.arguments[0])

    def held_to(self, threshold: p.Threshold) -> Sequence[p.Guarantee]:
        for kind in ("expression", "query"):
            if sql := str(self.config.get(f"{self.name} {kind}") or "").strip():
                refuse_options(self.config, f"{self.name} {kind}")
                query = sql if kind == "query" else f"select {sql}\nfrom {{model}}"
                return [p.SqlCheck(query, threshold)]
        match self.name:
            case "row_count":
                refuse_options(self.config, "filter")
                if self.where:
                    return [counting.measured("count(*)", threshold, self.where)]
                return [p.Metric(p.MetricName.ROW_COUNT, threshold)]
            case "missing_count" | "missing_percent":
                return [self.missing(threshold)]
            case "invalid_count" | "invalid_percent":
                return self.invalid(threshold)
            case "duplicate_count" | "duplicate_percent":
                return [self.duplicates(threshold)]
            case _:
                return [self.aggregate(threshold)]

    def missing(self, threshold: p.Threshold) -> p.Guarantee:
        refuse_options(self.config, "filter", "missing values")
        path, values = (self.column.name,), self.values("missing values")
        if self.where:
            listed = f" or {counting.is_among(values)}" if values else ""
            return self.count(f"{FIELD} is null{listed}", threshold)
        if not values and allows_none(threshold, percent=self.percent):
            return p.NotNull(path)
        name = p.MetricName.MISSING_VALUES if values else p.MetricName.NULL_VALUES
        return p.Metric(name, threshold, (path,), self.percent, values)

    def invalid(self, threshold: p.Threshold) -> Sequence[p.Guarantee]:
        refuse_options(self.config, "filter", *_VALIDITY_KEYS)
        rules = list(self.validity())
        banned, missing = self.values("invalid values"), self.values("missing values")
        if not (rules or banned):
            raise Faulty("it does not say what is valid")
        if not (self.where or banned or missing):
            if allows_none(threshold, percent=self.percent):
                return rules
            if metric := self.as_metric(rules, threshold):
                return [metric]
        faults = [*map(counting.breach, rules), *([counting.is_among(banned)] if banned else [])]
        present = f" and not ({counting.is_among(missing)})" if missing else ""
        return [self.count(f"({' or '.join(faults)}){present}", threshold)]

    def as_metric(self, rules: list[p.Guarantee], threshold: p.Threshold) -> p.Metric | None:
        lists = [rule.values for rule in rules if isinstance(rule, p.AllowedValues)]
        patterns = [rule.pattern for rule in rules if isinstance(rule, p.Pattern)]
        patterns += (FORMATS[rule.format] for rule in rules if isinstance(rule, p.Format))
        if len(lists) + len(patterns[:1]) < len(rules):
            return None
        counted = p.MetricName.INVALID_VALUES, threshold, ((self.column.name,),), self.percent
        return p.Metric(*counted, next(iter(lists), ()), next(iter(patterns), None))

    def validity(self) -> Iterator[p.Guarantee]:
        path, config = (self.column.name,), self.config
        if values := self.values("valid values"):
            yield p.AllowedValues(path, values)
        if "valid regex" in config:
            yield p.Pattern(path, written(config["valid regex"]))
        if "valid format" in config:
            if config["valid format"] not in ("email", "uuid"):
                raise Untestable("of Soda's formats we test only email and uuid")
            yield p.Format(path, config["valid format"])
        if config.keys() & {"valid min", "valid max"}:
            self.require(NUMERIC_KINDS, "number")
            yield p.Range(path, p.Interval(self.number("valid min"), self.number("valid max")))
        if config.keys() & set(_LENGTH_KEYS):
            self.require(frozenset({Kind.TEXT}), "text")
            exact, low, high = (
                None if n is None else int(n) for n in map(self.number, _LENGTH_KEYS)
            )
            ends = ((exact, exact), (low, high))
            yield from (p.Length(path, *pair) for pair in ends if pair != (None, None))

    def duplicates(self, threshold: p.Threshold) -> p.Guarantee:
        refuse_options(self.config, "filter")
        names = [self.place.column(name).name for name in self.arguments]
        if not names:
            raise Faulty(f"`{self.name}` names no column")
        # Soda leaves out a row with a null in any of several columns, and `Unique` does not.
        is_plain = len(names) == 1 or all(map(self.place.table.is_required, names))
        if is_plain and not self.where and allows_none(threshold, percent=self.percent):
            return p.Unique(tuple((name,) for name in names))
        return counting.repeated(
            self.place, self.arguments, threshold, self.where, percent=self.percent
        )

    def aggregate(self, threshold: p.Threshold) -> p.Guarantee:
        if self.name in _OF_LENGTHS:
            self.require(frozenset({Kind.TEXT}), "text")
            value = f"{self.name.removesuffix('_length')}(length({FIELD}))"
        elif self.name in _OF_NUMBERS:
            self.require(NUMERIC_KINDS, "number")
            value = f"{self.name}({FIELD})"
        else:
            raise Untestable(f"we do not test the metric `{self.name}`")
        refuse_options(self.config, "filter")
        return counting.measured(value, threshold, self.where, (self.column.name,))

    def count(self, condition: str, threshold: p.Threshold) -> p.Guarantee:
        value = counting.rows_where(condition, percent=self.percent)
        return counting.measured(value, threshold, self.where, (self.column.name,))

    def require(self, kinds: frozenset[Kind], word: str) -> None:
        column = self.column
        if column.type and column.type.kind not in kinds:
            raise Untestable(f"{column.name} is no {word}")

    def number(self, key: str) -> Decimal | None:
        number = as_number(self.config.get(key))
        if number is None and key in self.config:
            raise Faulty(f"its `{key}` is no number")
        return number

    def values(self, key: str) -> tuple[p.Value, ...]:
        items = self.config.get(key, [])
        if not isinstance(items, list) or any(isinstance(one, dict | list) for one in items):
            raise Faulty(f"its `{key}` is no list of values")
        type_ = self.column.type
        values = tuple(v for v in typed_values(items, type_, Location("")) if v is not None)
        if type_ and type_.kind in NUMERIC_KINDS and any(isinstance(v, str) for v in values):
            raise Faulty(f"{self.column.name} is a number, and some of its `{key}` are not")
        return values
