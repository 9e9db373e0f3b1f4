"""Promises broken into their smallest parts, each in one spelling."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum

from dbt_contracts_gen import sql
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.dbt_promise import ANY_NUMBER_OF_ROWS, OWN_COUNT, PROSE, DbtPromise
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.numbers import number_in
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import NUMERIC_KINDS, DataType, Kind
from dbt_contracts_gen.model.wording import counted, describe

_SKIP_NULLS = (p.Unique, p.Reference, p.AllowedValues, p.Range, p.Pattern, p.Format, p.Length)


class Strength(IntEnum):
    DECLARED = 1  # stated, with nothing that checks it
    ADVISORY = 2  # a breach only warns
    CHECKED = 3


@dataclass(frozen=True, slots=True)
class Claim:
    guarantee: p.Guarantee
    strength: Strength
    filters: frozenset[str]
    tolerance: int
    source: p.Promise = field(compare=False)

    @property
    def caveats(self) -> str:
        if self.tolerance < OWN_COUNT:
            return self._caveats(self.tolerance)
        return "; ".join(filter(None, (self._caveats(0), "it may let any number of rows through")))

    def _caveats(self, tolerance: int) -> str:
        notes = {
            "a breach only warns": self.strength is Strength.ADVISORY,
            "declared, but nothing checks it": self.strength is Strength.DECLARED,
            f"only where {' and '.join(sorted(self.filters))}": bool(self.filters),
            f"{counted(tolerance, 'failing row')} allowed": tolerance > 0,
        }
        return "; ".join(note for note, applies in notes.items() if applies)

    @property
    def identity(self) -> str:
        """All of it, where the words for people may be cut short."""
        whole = self.source.guarantee
        guarantee = whole if isinstance(whole, p.PrimaryKey) else self.guarantee
        if isinstance(guarantee, p.MultipleOf | p.UniqueItems):
            guarantee = p.as_keyword(guarantee)
        texts = (getattr(guarantee, key, "") for key in ("expression", "query", "detail"))
        # Stored waivers are bound to these words.
        is_any = self.tolerance == ANY_NUMBER_OF_ROWS
        caveats = self._caveats(self.tolerance if is_any else self.tolerance % OWN_COUNT)
        return " ".join((describe(guarantee), caveats, *"".join(texts).split()))

    def __str__(self) -> str:
        whole = self.source.guarantee
        words = describe(whole if isinstance(whole, p.PrimaryKey) else self.guarantee)
        for path in p.columns_of(whole):  # in the user's own case
            words = words.replace(p.dotted(fold(path)), p.dotted(path), 1)
        return f"{words} ({self.caveats})" if self.caveats else words


def fold(path: p.ColumnPath) -> p.ColumnPath:
    return tuple(step.lower() for step in path)


def claims_of(interface: Interface, adapter: str | None) -> list[Claim]:
    types = {fold(path): column.type for path, column in interface.walk()}
    claims = []
    for promise in interface.promises:
        filters: frozenset[str] = frozenset()
        if promise.where:
            filters = sql.filters_in(promise.where, adapter)
        tolerance = promise.tolerance if isinstance(promise, DbtPromise) else 0
        for part in _parts(promise.guarantee, adapter):
            columns = p.columns_of(part)
            single = columns[0] if len(columns) == 1 else None
            idle = (
                f"{p.dotted(single)} IS NOT NULL"
                if single and isinstance(part, _SKIP_NULLS)
                else ""
            )
            exact = _for_type(part, types.get(single or ()))
            claims.append(Claim(exact, _strength(promise), filters - {idle}, tolerance, promise))
    return claims


def _strength(promise: p.Promise) -> Strength:
    prose = isinstance(promise.guarantee, p.Opaque) and promise.guarantee.kind == PROSE
    if promise.tier is p.Tier.WARN or prose:
        return Strength.ADVISORY
    unchecked = isinstance(promise, DbtPromise) and not promise.checked
    return Strength.DECLARED if unchecked else Strength.CHECKED


def _parts(guarantee: p.Guarantee, adapter: str | None) -> Iterator[p.Guarantee]:
    match guarantee:
        case p.RowRule(expression):
            for found in sql.guarantees_in(expression, adapter):
                yield from (found,) if isinstance(found, p.RowRule) else _parts(found, adapter)
        case p.PrimaryKey(columns):
            yield p.Unique(tuple(sorted({(name.lower(),) for name in columns})))
            yield from (p.NotNull((name.lower(),)) for name in columns)
        case p.Unique(paths):
            yield p.Unique(tuple(sorted(set(map(fold, paths)))))
        case p.Reference(columns, to_model, to_columns, to_version):
            if len(columns) == len(to_columns) > 1:
                columns, to_columns = zip(
                    *sorted(zip(columns, to_columns, strict=True)), strict=True
                )
            yield p.Reference(fold(columns), to_model, fold(to_columns), to_version)
        case p.Range(column, interval):
            if interval.minimum is not None:
                yield p.Range(
                    fold(column), replace(interval, maximum=None, exclusive_maximum=False)
                )
            if interval.maximum is not None:
                yield p.Range(
                    fold(column), replace(interval, minimum=None, exclusive_minimum=False)
                )
        case p.Length(column, minimum, maximum):
            if minimum:
                yield p.Length(fold(column), minimum=minimum)
            if maximum is not None:
                yield p.Length(fold(column), maximum=maximum)
        case p.Metric():
            plain = _zero_metric(guarantee)
            if plain:
                yield from _parts(plain, adapter)
            else:
                values = tuple(sorted(guarantee.values, key=str))
                columns_ = tuple(sorted(map(fold, guarantee.columns)))
                yield replace(guarantee, columns=columns_, values=values)
        case p.Freshness(name, max_age):
            yield p.Freshness(name.lower(), max_age)
        case p.Pattern(_, ".*" | "^.*$" | ""):
            return
        case _:
            yield (
                replace(guarantee, column=fold(guarantee.column)) if guarantee.column else guarantee
            )


def _zero_metric(metric: p.Metric) -> p.Guarantee | None:
    """A count that must be zero is a plain guarantee by another name."""
    if metric.window or not metric.columns or metric.threshold.outside:
        return None
    interval = metric.threshold.interval
    below_one = interval.maximum == 1 and interval.exclusive_maximum and not metric.percent
    if not (below_one or (interval.maximum == 0 and not interval.exclusive_maximum)):
        return None
    if metric.metric is p.MetricName.DUPLICATE_VALUES:
        return p.Unique(metric.columns)
    if len(metric.columns) > 1 or metric.pattern:
        return None
    if metric.metric is p.MetricName.NULL_VALUES:
        return p.NotNull(metric.columns[0])
    if metric.metric is p.MetricName.INVALID_VALUES and metric.values:
        return p.AllowedValues(metric.columns[0], metric.values)
    return None


def _for_type(guarantee: p.Guarantee, type_: DataType | None) -> p.Guarantee:
    kind = type_.kind if type_ else None
    if isinstance(guarantee, p.AllowedValues):
        values = {_value(value, kind) for value in guarantee.values if value is not None}
        return replace(guarantee, values=tuple(sorted(values)))
    if isinstance(guarantee, p.Range) and kind is Kind.INTEGER:
        return replace(guarantee, interval=whole_numbers(guarantee.interval))
    return guarantee


def whole_numbers(interval: p.Interval) -> p.Interval:
    """Among integers, `> 0` is `>= 1`."""
    low, high = interval.minimum, interval.maximum
    if interval.exclusive_minimum and isinstance(low, Decimal) and low == low.to_integral():
        interval = replace(interval, minimum=low + 1, exclusive_minimum=False)
    if interval.exclusive_maximum and isinstance(high, Decimal) and high == high.to_integral():
        interval = replace(interval, maximum=high - 1, exclusive_maximum=False)
    return interval


def _value(value: p.Value, kind: Kind | None) -> str:
    if isinstance(value, bool) or kind is Kind.BOOLEAN:
        return str(value).lower()
    number = number_in(str(value)) if kind in NUMERIC_KINDS else None
    if number is None or abs(number.adjusted()) > 100:
        return str(value)
    digits = f"{number:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits
