"""Something to tell the user. Findings are data; only reports format them."""

from dataclasses import dataclass, field
from datetime import date
from enum import Enum
from hashlib import sha256

from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.model.versions import ModelVersion


class Severity(Enum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"


@dataclass(frozen=True, slots=True)
class Waiver:
    """A committed exception for the one finding, or the one cause, that has this fingerprint."""

    fingerprint: str
    rule: str
    subject: str
    reason: str
    author: str
    expires: date  # the last day on which it holds
    location: Location | None = None
    covers: tuple[str, ...] = ()  # for a waiver of a whole cause: the findings' own fingerprints

    def is_for(self, fingerprint: str) -> bool:
        return fingerprint == self.fingerprint or fingerprint in self.covers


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
    # What changed, free of wording and position. The fingerprint follows it.
    facts: tuple[str, ...] = ()
    bump: Bump = Bump.NONE  # what the change asks of the contract's version
    # Further lines for the reader, as (label, text), such as ("affects", "loss_ratio (finance)").
    details: tuple[tuple[str, str], ...] = ()
    waivable: bool = False  # `dcg waive` can accept it
    options: str = ""  # those that `dcg waive` needs to find it again
    waiver: Waiver | None = None
    excerpt: str | None = None  # the line that `location` points at
    felt_in: tuple[str, ...] = ()  # with no `column`: the only ones whose readers it concerns
    # Findings with the same cause are shown to people as one.
    cause: object = field(default=None, repr=False)

    @property
    def subject(self) -> str:
        table = self.model and str(ModelVersion(self.model, self.version))
        return ".".join(part for part in (table, self.column) if part)

    @property
    def fingerprint(self) -> str:
        """Stays the same when files move or wording changes, and not when the change does."""
        file = self.location.file if self.location else ""
        parts = (self.rule, self.subject, *(self.facts or (file, self.message)))
        return sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]
