"""One table's health, from its history."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal

from dbt_contracts_gen.health.attainment import Period, attainment
from dbt_contracts_gen.health.drift import Trend, trends
from dbt_contracts_gen.health.states import CheckHealth, State, TableHealth, worst
from dbt_contracts_gen.health.tables import BUILD, SHAPE, MonitoredCheck, MonitoredTable
from dbt_contracts_gen.model.durations import format_duration
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.runs import LIVE_TEST, Measurement, Observation, Outcome, Run

_STATES = {Outcome.PASS: State.PASS, Outcome.WARN: State.WARN, Outcome.FAIL: State.FAIL}
_REASONS = {Outcome.SKIPPED: "skipped", Outcome.ERROR: "the check could not run"}
_LONGEST_INTERVAL = timedelta(days=366)

Series = Mapping[str, Sequence[Observation]]


def period_of(table: MonitoredTable, period: Period) -> Period:
    """A weekly table's results must outlast two days."""
    frequency = table.service_level("frequency")
    interval = min((frequency and frequency.duration) or timedelta(), _LONGEST_INTERVAL)
    return replace(period, stale_after=max(period.stale_after, 2 * interval))


def assess(
    table: MonitoredTable,
    runs: Sequence[Run],
    measurements: Sequence[Measurement],
    period: Period,
    drift_deviations: float,
) -> TableHealth:
    series = _series(runs)
    built = max((o.at for o in series.get(BUILD, ()) if o.outcome is Outcome.PASS), default=None)
    found_trends = trends(measurements, drift_deviations)
    checks = [_current(check, series.get(check.name, ()), built, period) for check in table.checks]
    checks += _optional_checks(runs, series, built, period)
    checks += (_drift(trend, measurements[-1].at) for trend in found_trends if trend.drifted)
    target = table.availability_target
    fresh = [series.get(check.name, ()) for check in table.checks if check.max_age]
    late = (Outcome.FAIL, Outcome.WARN)
    freshness = attainment("freshness", target or Decimal(100), fresh, late, period)
    return TableHealth(
        table=table,
        state=worst(check.state for check in checks),
        checks=tuple(checks),
        availability=attainment("availability", target, series.values(), (Outcome.FAIL,), period),
        freshness=freshness if fresh else None,
        trends=found_trends,
        days=_days(runs, checks),
        measured=measurements[-1] if measurements else None,
    )


def _series(runs: Sequence[Run]) -> Series:
    series: dict[str, list[Observation]] = {}
    for run in runs:
        for found in run.observations:
            series.setdefault(found.check, []).append(found)
    return series


def _current(
    check: MonitoredCheck, series: Sequence[Observation], built: datetime | None, period: Period
) -> CheckHealth:
    if not series:
        return CheckHealth(check, State.UNKNOWN, reason="no result")
    last = series[-1]
    unknown = CheckHealth(check, State.UNKNOWN, last.at)
    if last.outcome not in _STATES:
        return replace(unknown, reason=last.detail or _REASONS[last.outcome])
    if built and last.at < built:
        return replace(unknown, reason="not run since the last build")
    # Data that was fresh longer ago than its limit may be stale by now.
    lasts = min(period.stale_after, check.max_age or period.stale_after)
    if last.outcome is Outcome.PASS and period.now - last.at > lasts:
        return replace(unknown, reason=f"last passed over {format_duration(lasts)} ago")
    return CheckHealth(check, _STATES[last.outcome], last.at, last.failures, last.detail)


def _optional_checks(
    runs: Sequence[Run], series: Series, built: datetime | None, period: Period
) -> Iterator[CheckHealth]:
    """Those that run only on request. They count until a build, or age, makes them moot."""
    live = next((run.observations for run in reversed(runs) if run.origin == LIVE_TEST), ())
    for last in (*series.get(SHAPE, ())[-1:], *live):
        is_breach = last.outcome in (Outcome.FAIL, Outcome.WARN)
        is_recent = period.now - last.at <= period.stale_after
        if (is_breach or is_recent) and not (built and last.at < built):
            text = "the warehouse has the promised columns" if last.check == SHAPE else last.check
            yield _current(MonitoredCheck(last.check, text), [last], built, period)


def _drift(trend: Trend, at: datetime) -> CheckHealth:
    value, usual = trend.shown(trend.value), trend.shown(trend.usual or 0)
    if column := trend.column:
        check = MonitoredCheck(f"drift:nulls:{column}", f"a steady null rate in {column}", column)
    else:
        check, value = MonitoredCheck("drift:volume", "a steady volume"), f"{value} {trend.title}"
    return CheckHealth(check, State.WARN, at, reason=f"{value}, usually {usual}")


def _days(runs: Sequence[Run], checks: Sequence[CheckHealth]) -> dict[date, State]:
    days: dict[date, State] = {}
    for run in runs:
        day = run.observations[0].at.date()
        outcomes = {found.outcome for found in run.observations}
        state = worst(_STATES.get(outcome, State.UNKNOWN) for outcome in outcomes)
        days[day] = worst((state, days.get(day, state)))
    for check in checks:
        if check.at and check.state is State.WARN:  # drift is judged here, and is in no run
            days[check.at.date()] = worst((State.WARN, days.get(check.at.date(), State.WARN)))
    return days
