"""How firmly the base branch holds each model version."""

from collections.abc import Mapping

from msgspec import Struct

from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import rule_of

DRAFT = "its contract is a draft"
PRERELEASE = "this version is above the latest one, and no reader pins it"
INTERNAL = "the model is not published, and no reader on this branch is hurt"


class Standing(Struct, frozen=True):
    free_because: str | None = None  # why a break only warns
    protects_writers: bool = False
    tags: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    is_internal: bool = False  # under `guard: published`: not public, and with no data contract

    @property
    def is_unreleased(self) -> bool:
        return self.free_because in (DRAFT, PRERELEASE)


# By (model, version); and by (None, file) for what a contract says apart from its models.
Standings = Mapping[tuple[str | None, str | None], Standing]


def standing_of(finding: Finding, standings: Standings) -> Standing:
    file = finding.location.file if finding.location else ""
    key = (finding.model, finding.version) if finding.model else (None, file)
    return standings.get(key) or Standing(files=(file,))


def for_writers(finding: Finding, standing: Standing) -> Finding:
    if standing.protects_writers and rule_of(finding).hurts == "writers":
        reason = "blocks because", "whoever writes these rows must meet it (`protect: both`)"
        details = (*finding.details, reason)
        return replace(finding, severity=Severity.ERROR, bump=Bump.MAJOR, details=details)
    return finding


def if_free(finding: Finding, standing: Standing) -> Finding:
    is_break = finding.bump is Bump.MAJOR or rule_of(finding).about == "notice"
    if standing.free_because and is_break and finding.severity is Severity.ERROR:
        details = (*finding.details, ("allowed because", standing.free_because))
        help_ = "tell anyone who has started to use it"
        return replace(finding, severity=Severity.WARNING, details=details, help=help_)
    return finding
