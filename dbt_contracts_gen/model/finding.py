"""Something to tell the user. Findings are data; only reports format them."""

from dataclasses import dataclass
from enum import Enum

from dbt_contracts_gen.model.location import Location


class Severity(Enum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    severity: Severity
    message: str
    help: str
    location: Location | None = None
    model: str | None = None
    version: str | None = None
    column: str | None = None
