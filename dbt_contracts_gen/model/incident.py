"""A stretch of time in which a table breaks its contract."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum

from dbt_contracts_gen.model.finding import Severity


@dataclass(frozen=True, slots=True)
class Incident:
    """A table has at most one open incident of each severity. `info` is for unknown checks."""

    id: str
    table: str
    severity: Severity
    checks: frozenset[str]  # every check that has been part of it
    opened_at: datetime
    resolved_at: datetime | None = None


class Event(Enum):
    TRIGGER = "trigger"
    RESOLVE = "resolve"
