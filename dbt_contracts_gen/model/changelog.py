"""What one commit did to one contract."""

from datetime import date

from msgspec import Struct

from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.semver import Bump


class ChangelogEntry(Struct, frozen=True):
    contract: str  # its id
    version: str | None
    event: str  # added, changed or removed
    day: date
    commit: str
    author: str
    bump: Bump = Bump.NONE
    changes: tuple[Finding, ...] = ()  # a break has `Bump.MAJOR`
