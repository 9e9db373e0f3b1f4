"""The version bump that a contract's changes need."""

from collections.abc import Iterable, Iterator, Sequence

from dbt_contracts_gen.compare.contract_changes import VersionStep
from dbt_contracts_gen.compare.contracts import Pair, models_in
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.semver import Bump, parse_version


def is_major_step(old: Contract, new: Contract) -> bool:
    was, now = parse_version(old.version), parse_version(new.version)
    return bool(was and now and was.major < now.major)


def needed_bump(findings: Iterable[Finding]) -> Bump:
    """A break that does not block, being waived or in a draft, needs no new major."""
    return max(
        (f.bump if f.severity is Severity.ERROR else min(f.bump, Bump.MINOR) for f in findings),
        default=Bump.NONE,
    )


def version_steps(pairs: Sequence[Pair], findings: Sequence[Finding]) -> Iterator[VersionStep]:
    by_owner: dict[tuple[str | None, str | None], list[Finding]] = {}
    for finding in findings:
        file = finding.location.file if finding.location else None
        owner = (finding.model, finding.version) if finding.model else (None, file)
        by_owner.setdefault(owner, []).append(finding)
    for old, new in pairs:
        owners = {*models_in(old), *models_in(new), (None, new.file)}
        needed = needed_bump(f for owner in owners for f in by_owner.get(owner, ()))
        yield VersionStep(
            model=None,
            at=new.location_of("version"),
            contract=old,
            after=new.version,
            needed=Bump.NONE if old.is_draft else needed,
        )
