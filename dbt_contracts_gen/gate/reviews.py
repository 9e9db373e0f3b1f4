"""The branch as a whole, against what consumers need and what policy asks."""

from collections.abc import Sequence

from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_interfaces import interfaces
from dbt_contracts_gen.gate.reading import Comparison
from dbt_contracts_gen.governance.baseline import read_baseline
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.policy.minimum import unexcused
from dbt_contracts_gen.policy.needs import (
    PublishedVersions,
    published_versions,
    unknown_reads,
    unmet_needs,
)
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.project.shortfalls import PII_LINEAGE, table_names, violations
from dbt_contracts_gen.rules import Context, judge


def review_needs(compared: Comparison, context: Context) -> tuple[list[Finding], list[Finding]]:
    """The gaps that this change opens or widens, and the rest of what is wrong for a consumer."""
    branches, pair = compared.branches, compared.pair
    subscribers = branches.subscribers.consumers if branches.subscribers else ()
    agreed, own = (*branches.consumers[0], *subscribers), branches.head.consumers
    if not agreed and not own:
        return [], []
    needy = {read.model for consumer in agreed for read in consumer.reads if read.has_needs}
    base = branches.base or branches.head
    before = _published(base, compared.contracts.before, pair.base if pair else None, needy)
    after = _published(branches.head, compared.contracts.after, pair.head if pair else None, needy)
    known = {(gap.key, gap.needed): gap for gap in unmet_needs(agreed, before)}
    opened = [
        gap
        for gap in unmet_needs(agreed, after)
        for earlier in [known.get((gap.key, gap.needed))]
        if gap.name in before and not (earlier and gap.is_within(earlier))
    ]
    told = {gap.key for gap in opened}
    standing = (gap for gap in unmet_needs((*own, *subscribers), after) if gap.key not in told)
    # What this change takes away has a finding of its own.
    typos = {(read.consumer.name, read.missing) for read in unknown_reads(own, before)}
    misspelt = (r for r in unknown_reads(own, after) if (r.consumer.name, r.missing) in typos)
    blocking = [replace(finding, severity=Severity.ERROR) for finding in judge(opened, context)]
    return blocking, list(judge([*standing, *misspelt], context))


def _published(
    project: Project, contracts: Sequence[Contract], manifest: Manifest | None, needy: set[str]
) -> PublishedVersions:
    names = needy.difference(table.name for contract in contracts for table in contract.interfaces)
    return published_versions(
        contracts, project.latest_in_dbt, interfaces(manifest, names) if manifest else ()
    )


def review_policy(compared: Comparison, context: Context) -> list[Finding]:
    """What falls short of the base branch's policy, and is not excused by its baseline."""
    branches, contracts, policy = compared.branches, compared.contracts, compared.branches.policy[0]
    head, base = branches.head, branches.base or branches.head
    before = after = None
    if PII_LINEAGE in policy.require and compared.manifests:
        pair = compared.manifests.widened(table_names(head) or ()).pair
        before, after = pair.base, pair.head
    found = violations(
        policy, contracts.after, head.disk, context, head.graph(after) if after else None
    )

    def existing() -> list[str]:
        old = violations(
            policy, contracts.before, head.disk, context, base.graph(before) if before else None
        )
        return [finding.fingerprint for finding in old]

    if not found:
        return []
    return unexcused(found, read_baseline(branches.tip.tree), read_baseline(head.tree), existing)
