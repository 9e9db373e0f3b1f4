"""Whether one guarantee says at least what another does. Both are parts of claims."""

import re
from decimal import Decimal
from fractions import Fraction

from dbt_contracts_gen import sql
from dbt_contracts_gen.compare.claims import whole_numbers
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.dbt_promise import SINGULAR_TEST
from dbt_contracts_gen.model.numbers import number_in
from dbt_contracts_gen.model.records import replace

_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)?[T ]?(\d\d:\d\d(?::\d\d)?)?(?:Z|\+00:?(?:00)?)?")
_COMPARISON = re.compile(r"(.+) (>|<|=) (.+)")
_LOOSER_SIGNS = {">": (">=", "<>"), "<": ("<=", "<>"), "=": (">=", "<=")}


def implies(strong: p.Guarantee, weak: p.Guarantee) -> bool:
    if strong == weak:
        return True
    match strong, weak:
        case p.Unique(), p.Unique():
            return set(strong.columns) <= set(weak.columns)
        case p.Reference(), p.Reference():
            # Another version of the same model holds the same things, whatever it calls its key.
            same_key = strong.to_columns == weak.to_columns or strong.to_version != weak.to_version
            same_ends = (strong.columns, strong.to_model) == (weak.columns, weak.to_model)
            return same_ends and same_key
        case p.RowRule(), p.RowRule():
            found = _COMPARISON.fullmatch(strong.expression)
            if not found or " OR " in strong.expression:
                return False
            looser = (f"{found[1]} {sign} {found[3]}" for sign in _LOOSER_SIGNS[found[2]])
            return weak.expression in looser
        case p.SqlCheck(), p.SqlCheck():
            return sql.same_query(strong.query, weak.query) and _tighter(
                strong.threshold, weak.threshold
            )
        case p.Opaque(), p.Opaque() if strong.kind.startswith(SINGULAR_TEST):
            return weak.kind.startswith(SINGULAR_TEST) and sql.same_query(
                strong.detail, weak.detail
            )
        case p.Opaque(), p.Opaque():
            same_check = (strong.kind, strong.column) == (weak.kind, weak.column)
            return same_check and strong.detail.split() == weak.detail.split()
    return p.columns_of(strong) == p.columns_of(weak) and _implies_on_column(strong, weak)


def _implies_on_column(strong: p.Guarantee, weak: p.Guarantee) -> bool:
    match strong, weak:
        case p.AllowedValues(), p.AllowedValues():
            return set(strong.values) <= set(weak.values)
        case p.AllowedValues(), p.Range():
            points = (_bound(str(value), weak.interval) for value in strong.values)
            return all(_within(p.Interval(point, point), weak.interval) for point in points)
        case p.AllowedValues(), p.Length():
            sizes = (len(str(value)) for value in strong.values)
            return all(_implies_on_column(p.Length((), size, size), weak) for size in sizes)
        case p.Range(), p.Range():
            return _within(strong.interval, weak.interval)
        case p.Length(), p.Length():
            return _within(_lengths(strong), _lengths(weak))
        case p.MultipleOf(), p.MultipleOf():
            return bool(weak.divisor) and Fraction(strong.divisor) % Fraction(weak.divisor) == 0
        case p.Freshness(), p.Freshness():
            return strong.max_age <= weak.max_age
        case p.Metric(), p.Metric():
            same_count = replace(strong, threshold=weak.threshold) == weak
            return same_count and _tighter(_counts(strong), _counts(weak))
        case _, p.Metric():
            zero = p.Threshold(p.Interval(Decimal(0), Decimal(0)))
            return _counts_none(strong, weak) and _tighter(zero, weak.threshold)
    return False


def _counts_none(guarantee: p.Guarantee, metric: p.Metric) -> bool:
    if metric.metric is p.MetricName.INVALID_VALUES and not metric.pattern:
        valid = set(map(str, metric.values))
        return isinstance(guarantee, p.AllowedValues) and set(guarantee.values) <= valid
    if metric.metric is p.MetricName.NULL_VALUES:
        return isinstance(guarantee, p.NotNull)
    return metric.metric is p.MetricName.DUPLICATE_VALUES and isinstance(guarantee, p.Unique)


def _lengths(length: p.Length) -> p.Interval:
    longest = None if length.maximum is None else Decimal(length.maximum)
    return p.Interval(Decimal(length.minimum or 0), longest)


def _counts(metric: p.Metric) -> p.Threshold:
    """Counts are never negative, and are whole unless they are percentages."""
    interval = metric.threshold.interval
    if interval.minimum is None:
        interval = replace(interval, minimum=Decimal(0))
    return replace(
        metric.threshold, interval=interval if metric.percent else whole_numbers(interval)
    )


def _tighter(strong: p.Threshold, weak: p.Threshold) -> bool:
    if not weak.outside:
        return not strong.outside and _within(strong.interval, weak.interval)
    if strong.outside:
        return _within(weak.interval, strong.interval)
    banned = weak.interval
    below = p.Interval(maximum=banned.minimum, exclusive_maximum=not banned.exclusive_minimum)
    above = p.Interval(minimum=banned.maximum, exclusive_minimum=not banned.exclusive_maximum)
    sides = (side for side in (below, above) if (side.minimum, side.maximum) != (None, None))
    return any(_within(strong.interval, side) for side in sides)


def _within(inner: p.Interval, outer: p.Interval) -> bool:
    low = outer.minimum is None or _at_most(
        outer.minimum, inner.minimum, outer.exclusive_minimum and not inner.exclusive_minimum
    )
    high = outer.maximum is None or _at_most(
        inner.maximum, outer.maximum, outer.exclusive_maximum and not inner.exclusive_maximum
    )
    return low and high


def _at_most(one: p.Bound | None, other: p.Bound | None, strictly: bool) -> bool:
    if isinstance(one, Decimal) and isinstance(other, Decimal):
        return one < other if strictly else one <= other
    first, second = _moment(one), _moment(other)
    if first and second:
        return first < second if strictly else first <= second
    return one is not None and one == other and not strictly


def _moment(bound: p.Bound | None) -> tuple[str, str] | None:
    found = _MOMENT.fullmatch(bound) if isinstance(bound, str) and bound else None
    return (found[1] or "", f"{found[2] or '00:00'}:00"[:8]) if found else None


def _bound(value: str, like: p.Interval) -> p.Bound:
    numeric = isinstance(like.minimum, Decimal) or isinstance(like.maximum, Decimal)
    number = number_in(value) if numeric else None
    return value if number is None else number
