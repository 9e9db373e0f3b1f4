"""For how much of a window a service level held."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal

from msgspec import Struct

from dbt_contracts_gen.model.runs import Observation, Outcome

DECISIVE = (Outcome.PASS, Outcome.WARN, Outcome.FAIL)
Span = tuple[datetime, datetime]


class Period(Struct, frozen=True):
    """The stretch of time that a report covers."""

    now: datetime  # results are aged against this
    until: datetime
    window: timedelta
    stale_after: timedelta

    @property
    def since(self) -> datetime:
        return self.until - self.window


class Attainment(Struct, frozen=True):
    name: str
    target: Decimal | None  # percent
    attained: float | None  # percent of the observed time; None if there is none
    observed: float  # percent of the window

    @property
    def met(self) -> bool | None:
        if self.target is None or self.attained is None:
            return None
        return self.attained >= float(self.target)


def attainment(
    name: str,
    target: Decimal | None,
    checks: Iterable[Sequence[Observation]],
    breaches: tuple[Outcome, ...],
    period: Period,
) -> Attainment:
    """Each result stands until the check's next one, or until it is stale."""
    known: set[Span] = set()
    broken: set[Span] = set()
    for series in checks:
        for outcome, span in _spans(series, period):
            known.add(span)
            if outcome in breaches:
                broken.add(span)
    observed = _length(known)
    attained = round(100 * (1 - _length(broken) / observed), 6) if observed else None
    return Attainment(name, target, attained, round(100 * observed / period.window, 6))


def _spans(series: Sequence[Observation], period: Period) -> Iterator[tuple[Outcome, Span]]:
    since, following = period.since, period.until
    for found in reversed(series):
        if found.outcome in DECISIVE:
            start, end = max(found.at, since), min(found.at + period.stale_after, following)
            following = found.at
            if start < end:
                yield found.outcome, (start, end)


def _length(spans: set[Span]) -> timedelta:
    """Overlaps count once."""
    total, reached = timedelta(), None
    for start, end in sorted(spans):
        total += max(end - max(start, reached or start), timedelta())
        reached = max(end, reached or end)
    return total
