"""Hold contracts to the policy's minimum, and excuse what a baseline lists."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from dbt_contracts_gen.compare.changes import Change
from dbt_contracts_gen.compare.governance import (
    ColumnReviewed,
    ContractReviewed,
    ModelReviewed,
    PolicyLoosened,
)
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.policy import Policy
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import version_order
from dbt_contracts_gen.rules import Context, judge, rule_of

_ABOUT_COLUMNS = {"descriptions", "exact-money", "pii-classification"}


def shortfalls(contracts: Sequence[Contract], policy: Policy, context: Context) -> list[Finding]:
    loosened = (PolicyLoosened(model=None, at=x.location, loosening=x) for x in policy.loosenings)
    findings = list(judge(loosened, context))
    if not policy.reviews_contracts:
        return findings
    live: dict[str, list[str]] = {}
    for table in (t for c in contracts if not c.is_draft for t in c.interfaces if t.version):
        live.setdefault(table.name, []).append(table.version or "")
    for contract in contracts:
        for finding in judge(_reviews(contract, policy, live), context):
            findings.append(replace(finding, location=_place(finding, contract)))
    return findings


def unexcused(
    findings: Iterable[Finding],
    agreed: Collection[str],
    proposed: Collection[str],
    existing: Callable[[], Collection[str]],
) -> list[Finding]:
    """A change may add to the baseline, but only what was already wrong before it."""
    left = [finding for finding in findings if finding.fingerprint not in agreed]
    if not any(finding.fingerprint in proposed for finding in left):
        return left
    excused = set(existing()).intersection(proposed)
    return [finding for finding in left if finding.fingerprint not in excused]


def _reviews(contract: Contract, policy: Policy, live: dict[str, list[str]]) -> Iterator[Change]:
    yield ContractReviewed(model=None, at=None, contract=contract, policy=policy)
    for table in contract.interfaces:
        versions = tuple(sorted(live.get(table.name, ()), key=version_order))
        yield ModelReviewed(model=table, at=table.location, policy=policy, live_versions=versions)
        for path, column in table.walk() if policy.require & _ABOUT_COLUMNS else ():
            yield ColumnReviewed(
                model=table, at=column.location, column=path, definition=column, policy=policy
            )


def _place(finding: Finding, contract: Contract) -> Location:
    levels = (level for level in contract.service_levels if level.name in finding.facts[1:])
    at = finding.location or next((level.location for level in levels), None)
    return at or contract.location_of(rule_of(finding).points_at)
