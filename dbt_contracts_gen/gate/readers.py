"""The readers that each finding hurts. Nothing is loaded until there is such a finding."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from dbt_contracts_gen.compare.interfaces import changed_columns
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.gate.reading import Comparison
from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.impact.repairs import with_repairs
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.impact import Impact, Reader, worst_of_each
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.rules import rule_of

Impacts = Mapping[str, Sequence[Impact]]  # by a finding's fingerprint


class _Target(NamedTuple):
    model: str
    version: str | None
    column: str | None = None
    unpinned_only: bool = False


def trace_readers(findings: Sequence[Finding], compared: Comparison) -> Impacts:
    """For all findings at once, so that dbt runs at most one more time."""
    felt = (f for f in findings if f.bump is Bump.MAJOR or rule_of(f).reaches)
    targets = {finding.fingerprint: list(_targets(finding, compared)) for finding in felt}
    wanted = {target for some in targets.values() for target in some}
    if not wanted:
        return {}
    branches, manifests = compared.branches, compared.manifests
    pair = manifests.widened({t.model for t in wanted}).pair if manifests else None

    def analysis(project: Project, manifest: Manifest | None) -> Analysis:
        others = branches.tip.other_projects if manifest else ()
        contracts, consumers = compared.contracts.before, branches.consumers[0]
        return project.analysis(
            manifest,
            others,
            contracts=contracts,
            consumers=consumers,
            subscribers=branches.subscribers,
        )

    before = analysis(branches.base or branches.head, pair.base if pair else None)
    after = cache(lambda: analysis(branches.head, pair.head if pair else None))
    found = {}
    for target in wanted:
        if node := before.graph.nearest(target.model, target.version):
            impact = before.impact(node, target.column, target.unpinned_only)
            may_be_repaired = pair and impact.hurt and not target.unpinned_only
            found[target] = with_repairs(impact, before, after()) if may_be_repaired else impact
    return {key: [found[t] for t in some if t in found] for key, some in targets.items()}


def readers_hit_by(finding: Finding, impacts: Impacts) -> list[Reader]:
    return worst_of_each(impacts.get(finding.fingerprint, ())) if impacts else []


def _targets(finding: Finding, compared: Comparison) -> Iterator[_Target]:
    reaches, contracts = rule_of(finding).reaches, compared.contracts
    if finding.model and reaches == "unpinned":
        for column in _lost_in_moving(finding, compared):
            yield _Target(finding.model, finding.version, column, unpinned_only=True)
    elif finding.model and finding.felt_in:
        yield from (_Target(finding.model, finding.version, name) for name in finding.felt_in)
    elif finding.model:
        yield _Target(finding.model, finding.version, None if reaches == "rows" else finding.column)
    else:
        file = finding.location.file if finding.location else None
        own = (c for c in (*contracts.before, *contracts.after) if c.file == file)
        yield from (_Target(t.name, t.version) for c in own for t in c.interfaces)


def _lost_in_moving(finding: Finding, compared: Comparison) -> Sequence[str | None]:
    """The columns that the new latest version lacks or has changed. None stands for all."""
    contracts, pair = compared.contracts, compared.pair
    before = [*(t for c in contracts.before for t in c.interfaces), *(pair.before if pair else ())]
    after = [*(t for c in contracts.after for t in c.interfaces), *(pair.after if pair else ())]
    old = next((table for table in before if table.label == finding.subject), None)
    new = next((table for table in after if table.label in finding.facts), None)
    if old is None or new is None:
        return [None]
    return changed_columns(old, new, compared.adapter)
