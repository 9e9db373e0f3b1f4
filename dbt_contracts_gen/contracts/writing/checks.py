"""Guarantees as `quality` entries, which both standards spell alike."""

from collections.abc import Callable
from decimal import Decimal

from dbt_contracts_gen.contracts.writing.exported import Data, filled, plain
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.durations import format_duration

_METRIC_NAMES = {
    p.MetricName.NULL_VALUES: "nullValues",
    p.MetricName.MISSING_VALUES: "missingValues",
    p.MetricName.INVALID_VALUES: "invalidValues",
    p.MetricName.DUPLICATE_VALUES: "duplicateValues",
    p.MetricName.ROW_COUNT: "rowCount",
}
_NONE_AT_ALL = p.Threshold(p.Interval(Decimal(0), Decimal(0)))


def as_metric(guarantee: p.Guarantee) -> p.Metric | None:
    match guarantee:
        case p.Metric():
            return guarantee
        case p.NotNull(column):
            return p.Metric(p.MetricName.NULL_VALUES, _NONE_AT_ALL, (column,))
        case p.Unique(columns):
            return p.Metric(p.MetricName.DUPLICATE_VALUES, _NONE_AT_ALL, columns)
        case p.AllowedValues(column, values):
            return p.Metric(p.MetricName.INVALID_VALUES, _NONE_AT_ALL, (column,), values=values)
        case p.Pattern(column, pattern):
            return p.Metric(p.MetricName.INVALID_VALUES, _NONE_AT_ALL, (column,), pattern=pattern)
        case _:
            return None


def quality_entries(
    guarantee: p.Guarantee, name_of: Callable[[str], str], *, on_table: bool
) -> list[Data]:
    """One entry for each operator. Empty if a quality check cannot say it."""
    if isinstance(guarantee, p.MultipleOf | p.UniqueItems):
        guarantee = p.as_keyword(guarantee)
    if isinstance(guarantee, p.Opaque):
        return [_opaque(guarantee)]
    if isinstance(guarantee, p.SqlCheck):
        check = filled(type="sql", query=guarantee.query, dialect=guarantee.dialect)
        return [check | operator for operator in _operators(guarantee.threshold)]
    metric = as_metric(guarantee)
    if metric is None or (on_table and any(len(path) > 1 for path in metric.columns)):
        return []
    is_missing = metric.metric is p.MetricName.MISSING_VALUES
    values = [plain(value) for value in metric.values]
    arguments = filled(
        properties=[name_of(path[0]) for path in metric.columns] if on_table else None,
        missingValues=values if is_missing else None,
        validValues=None if is_missing else values,
        pattern=metric.pattern,
        window=metric.window and format_duration(metric.window),
        windowColumn=metric.window_column and name_of(metric.window_column),
    )
    check = filled(type="library", metric=_METRIC_NAMES[metric.metric], arguments=arguments)
    unit = {"unit": "percent"} if metric.percent else {}
    return [check | operator | unit for operator in _operators(metric.threshold)]


def _opaque(promise: p.Opaque) -> Data:
    if promise.kind == "text":
        return {"type": "text", "description": promise.detail}
    if promise.kind.endswith(" check"):
        engine = promise.kind.removesuffix(" check")
        return {"type": "custom", "engine": engine, "implementation": promise.detail}
    note = {"kind": promise.kind, "detail": promise.detail}
    return {"type": "custom", "engine": "dbt-contracts-gen", "implementation": note}


def _operators(threshold: p.Threshold) -> list[Data]:
    interval, verb = threshold.interval, "mustNotBe" if threshold.outside else "mustBe"
    low, high = plain(interval.minimum), plain(interval.maximum)
    is_closed = not (interval.exclusive_minimum or interval.exclusive_maximum)
    if low is not None and high is not None:
        if is_closed:
            return [{verb: low} if low == high else {f"{verb}Between": [low, high]}]
        if threshold.outside:
            return []
    sides = ((low, True, interval.exclusive_minimum), (high, False, interval.exclusive_maximum))
    return [
        {_comparison(is_lower != threshold.outside, exclusive != threshold.outside): bound}
        for bound, is_lower, exclusive in sides
        if bound is not None
    ]


def _comparison(greater: bool, strictly: bool) -> str:
    return f"mustBe{'Greater' if greater else 'Less'}{'Than' if strictly else 'OrEqualTo'}"
