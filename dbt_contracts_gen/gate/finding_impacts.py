"""The readers that each finding of a check hurts. Nothing is loaded until there is one."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dbt_contracts_gen.compare.changes import ColumnAdded
from dbt_contracts_gen.compare.columns import diff_columns
from dbt_contracts_gen.gate.check_inputs import Sides
from dbt_contracts_gen.model.consumer import Consumer
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.impact import Impact, Reader, worst_of_each
from dbt_contracts_gen.model.promises import dotted
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import rule_of


class _Target(NamedTuple):
    model: str
    version: str | None
    column: str | None = None
    unpinned_only: bool = False


class FindingImpacts:
    def __init__(self, sides: Sides, consumers: Sequence[Consumer]) -> None:
        self._sides, self._consumers = sides, consumers
        self._impacts: dict[str, list[Impact]] = {}  # by fingerprint

    def analyse(self, findings: Sequence[Finding]) -> None:
        felt = (f for f in findings if f.bump is Bump.MAJOR or rule_of(f).reaches)
        targets = {finding.fingerprint: list(self._targets(finding)) for finding in felt}
        wanted = {target for some in targets.values() for target in some}
        if not wanted:
            return
        from dbt_contracts_gen.impact.analysis import Analysis
        from dbt_contracts_gen.project import project_graph as graphs

        sides = self._sides
        base = sides.lineage(sorted({t.model for t in wanted}))[0] if sides.lineage else None
        others = []
        if sides.tree and base:
            others = graphs.mesh_manifests(sides.settings, sides.tree, sides.policy_tree)
        graph = graphs.project_graph(base, sides.base_tree or sides.tree, sides.before, others)
        analysis = Analysis(graph, graphs.with_listed(self._consumers, sides.before))
        found = {
            target: analysis.impact(node, target.column, target.unpinned_only)
            for target in wanted
            if (node := graph.nearest(target.model, target.version))
        }
        for fingerprint, some in targets.items():
            self._impacts[fingerprint] = [found[target] for target in some if target in found]

    def described(self, finding: Finding) -> Finding:
        readers = self._readers(finding)
        if not readers:
            return finding
        from dbt_contracts_gen.reports.impact_summary import reader_details

        return replace(finding, details=(*finding.details, *reader_details(readers)))

    def parties(self, finding: Finding) -> list[str]:
        """Who has to sign it off."""
        hurt = (reader for impact in self._of(finding) for reader in impact.hurt)
        return sorted({reader.party for reader in hurt if reader.party})

    def is_relied_on(self, finding: Finding) -> bool:
        """Whether someone outside the project reads a version that its contract calls free."""
        drafts = (table for c in self._sides.before if c.is_draft for table in c.interfaces)
        is_draft = any((t.name, t.version) == (finding.model, finding.version) for t in drafts)
        outside = (reader for reader in self._readers(finding) if reader.party)
        return any(reader.pinned or not is_draft for reader in outside)

    def of_reported(self, findings: Iterable[Finding]) -> dict[str, list[Impact]]:
        """By fingerprint, for the findings whose table has any reader."""
        return {f.fingerprint: self._of(f) for f in findings if self._readers(f)}

    def _of(self, finding: Finding) -> list[Impact]:
        return self._impacts.get(finding.fingerprint, []) if self._impacts else []

    def _readers(self, finding: Finding) -> list[Reader]:
        return worst_of_each(self._of(finding))

    def _targets(self, finding: Finding) -> Iterator[_Target]:
        if finding.model and rule_of(finding).reaches == "unpinned":
            for column in self._lost_in_moving(finding):
                yield _Target(finding.model, finding.version, column, unpinned_only=True)
        elif finding.model:
            column = None if rule_of(finding).reaches == "rows" else finding.column
            yield _Target(finding.model, finding.version, column)
        else:
            file = finding.location.file if finding.location else None
            contracts = (c for c in (*self._sides.before, *self._sides.after) if c.file == file)
            yield from (_Target(t.name, t.version) for c in contracts for t in c.interfaces)

    def _lost_in_moving(self, finding: Finding) -> set[str | None]:
        """The columns that the new latest version lacks or has changed. None stands for all."""
        sides, pair = self._sides, self._sides.manifests
        before = [*(t for c in sides.before for t in c.interfaces), *(pair.before if pair else ())]
        after = [*(t for c in sides.after for t in c.interfaces), *(pair.after if pair else ())]
        old = next((table for table in before if table.label == finding.subject), None)
        new = next((table for table in after if table.label in finding.facts), None)
        if old is None or new is None:
            return {None}
        changes = diff_columns(old, new, sides.adapter)
        return {dotted(c.column) for c in changes if not isinstance(c, ColumnAdded)}
