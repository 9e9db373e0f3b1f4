"""The state of a check, a table and an owner."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from enum import Enum
from statistics import fmean

from msgspec import Struct

from dbt_contracts_gen.health.attainment import Attainment, Period
from dbt_contracts_gen.health.drift import Trend
from dbt_contracts_gen.health.tables import MonitoredCheck, MonitoredTable, PromiseChecks
from dbt_contracts_gen.model.runs import Measurement
from dbt_contracts_gen.model.wording import counted


class State(Enum):
    """The worst comes first."""

    FAIL = "fail"
    WARN = "warn"
    UNKNOWN = "unknown"
    PASS = "pass"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {state: rank for rank, state in enumerate(State)}


def worst(states: Iterable[State]) -> State:
    return min(states, key=_RANKS.__getitem__, default=State.UNKNOWN)


class CheckHealth(Struct, frozen=True):
    check: MonitoredCheck
    state: State
    at: datetime | None = None
    failures: int | None = None
    reason: str | None = None

    @property
    def note(self) -> str:
        count = self.failures and counted(self.failures, "failing result")
        return "; ".join(filter(None, (self.reason, count or None)))

    @property
    def summary(self) -> str:
        return f"{self.check.text} ({self.note})" if self.note else self.check.text


class TableHealth(Struct, frozen=True):
    table: MonitoredTable
    state: State
    checks: tuple[CheckHealth, ...]
    availability: Attainment
    freshness: Attainment | None
    trends: tuple[Trend, ...]
    days: Mapping[date, State]  # the worst result of each day that had a run
    measured: Measurement | None

    @property
    def rows(self) -> int | None:
        return self.measured.rows if self.measured else None

    @property
    def last_run(self) -> datetime | None:
        return max((check.at for check in self.checks if check.at), default=None)

    @property
    def service_levels(self) -> tuple[Attainment, ...]:
        return (self.availability, self.freshness) if self.freshness else (self.availability,)

    def in_state(self, state: State) -> list[CheckHealth]:
        return [check for check in self.checks if check.state is state]

    def state_of(self, watch: PromiseChecks) -> State:
        if watch.is_availability and self.availability.met is not None:
            return State.PASS if self.availability.met else State.FAIL
        return worst(check.state for check in self.checks if check.check.name in watch.checks)


class TableGroup(Struct, frozen=True):
    """The tables of one owner, or of one domain."""

    name: str
    tables: tuple[TableHealth, ...]

    def count(self, state: State) -> int:
        return sum(table.state is state for table in self.tables)

    @property
    def compliance(self) -> float:
        """The percentage of checks known to pass."""
        states = [check.state for table in self.tables for check in table.checks]
        return 100 * states.count(State.PASS) / len(states) if states else 0

    @property
    def availability(self) -> float | None:
        known = [
            t.availability.attained for t in self.tables if t.availability.attained is not None
        ]
        return fmean(known) if known else None

    @property
    def missed_levels(self) -> int:
        return sum(level.met is False for table in self.tables for level in table.service_levels)


class Health(Struct, frozen=True):
    period: Period
    tables: tuple[TableHealth, ...]

    @property
    def state(self) -> State:
        return worst(table.state for table in self.tables)

    @property
    def owners(self) -> list[TableGroup]:
        return self.ranked(lambda table: table.owner)

    def ranked(self, group_of: Callable[[MonitoredTable], str]) -> list[TableGroup]:
        """The best first."""
        groups: dict[str, list[TableHealth]] = {}
        for health in self.tables:
            groups.setdefault(group_of(health.table), []).append(health)
        standings = (TableGroup(name, tuple(tables)) for name, tables in groups.items())
        return sorted(standings, key=lambda s: (-s.compliance, -(s.availability or 0), s.name))
