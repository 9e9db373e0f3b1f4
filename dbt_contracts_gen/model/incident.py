"""A stretch of time in which a table breaks its contract."""

from datetime import datetime
from enum import Enum

from msgspec import Struct

from dbt_contracts_gen.model.finding import Severity


class Incident(Struct, frozen=True):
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
