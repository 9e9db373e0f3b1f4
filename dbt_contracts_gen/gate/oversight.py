"""What `check` adds for the other teams: who is hurt, their sign-off, their needs, and policy.

Consumers and policy come from the base branch, so a change cannot clear its own way.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from functools import cached_property
from typing import TypeVar

from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.gate.check_inputs import Sides
from dbt_contracts_gen.gate.finding_impacts import FindingImpacts
from dbt_contracts_gen.governance.approvals import read_approvals
from dbt_contracts_gen.governance.codeowners import owners_differ
from dbt_contracts_gen.governance.consumers import read_consumers
from dbt_contracts_gen.governance.policy import read_baseline, read_standards
from dbt_contracts_gen.model.consumer import Approval, Consumer
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.model.standards import Standards
from dbt_contracts_gen.policy.minimum import unexcused
from dbt_contracts_gen.policy.needs import Offers, offers_of, unknown_reads, unmet_needs
from dbt_contracts_gen.policy.sign_off import (
    SignOff,
    needs_sign_off,
    reminders,
    settled,
    sign_off_of,
)
from dbt_contracts_gen.policy.standing import standing_of
from dbt_contracts_gen.policy.verdict import Policy
from dbt_contracts_gen.project.standards import PII_LINEAGE, table_names, violations
from dbt_contracts_gen.rules import judge
from dbt_contracts_gen.settings import Settings
from dbt_contracts_gen.system.files import FileTree
from dbt_contracts_gen.system.git_tree import CommitTree

T = TypeVar("T")


class Oversight:
    def __init__(self, sides: Sides, policy: Policy) -> None:
        self._sides = sides
        self._notes: list[str] = []
        self._sign_offs: list[SignOff] = []
        self._required: list[Finding] = []  # by policy, which no waiver or severity setting lifts
        self._standards, _ = self._agreed("policy", read_standards, Standards())
        nobody: tuple[Consumer, ...] = ()
        self._consumers, self._own_consumers = self._agreed("consumers", _read_consumers, nobody)
        self._impacts = FindingImpacts(sides, self._consumers)
        notice = max(policy.context.min_notice, timedelta(self._standards.min_notice_days or 0))
        self.policy = replace(policy, context=replace(policy.context, min_notice=notice))

    def trace(self, findings: Sequence[Finding]) -> None:
        """Find the readers of all that will be weighed, so that dbt runs at most once for it."""
        self._impacts.analyse(findings)

    def weigh(self, findings: Sequence[Finding]) -> list[Finding]:
        """`Policy.weigh`, with the readers that each finding hurts and their sign-off."""
        return [kept for finding in findings for kept in self._weigh(finding)]

    def findings(self) -> list[Finding]:
        """Gaps between need and promise, shortfalls from policy, and missing sign-offs."""
        gaps = list(self._about_consumers())
        self._required += self._shortfalls()
        return gaps + self._required

    def is_required(self, finding: Finding) -> bool:
        """Whether policy raised it, so that it cannot be waived."""
        return finding.fingerprint in self._required_fingerprints

    def is_central(self, finding: Finding) -> bool:
        """Whether it blocks even in a project that is set to warn only."""
        return bool(self._standards.central_files) and self.is_required(finding)

    def summarised(self, report: Report) -> Report:
        report = replace(report, notes=(*report.notes, *self._notes))
        impacts = self._impacts.of_reported(report.findings)
        if not impacts and not self._sign_offs:
            return report
        from dbt_contracts_gen.reports.impact_summary import with_impacts

        return with_impacts(report, impacts, self._sign_offs)

    @cached_property
    def _required_fingerprints(self) -> frozenset[str]:
        return frozenset(finding.fingerprint for finding in self._required)

    def _agreed(self, what: str, read: Callable[[FileTree, Settings], T], empty: T) -> tuple[T, T]:
        """The base branch's and this branch's, which is read so that no fault gets merged."""
        sides = self._sides
        own = read(sides.tree, sides.head_settings) if sides.tree else empty
        if sides.policy_tree is None or sides.policy_tree is sides.tree:
            return own, own
        try:
            agreed = read(sides.policy_tree, sides.settings)
        except DcgError as error:
            self._notes.append(f"This branch's {what} stood in for the base's: {error.cause}.")
            return own, own
        if agreed != own:
            self._notes.append(f"The base branch's {what} applied, and not this branch's.")
        return agreed, own

    def _weigh(self, finding: Finding) -> list[Finding]:
        policy, standing = self.policy, standing_of(finding, self.policy.standings)
        if standing.free_because and self._impacts.is_relied_on(finding):
            standings = {(finding.model, finding.version): replace(standing, free_because=None)}
            policy = replace(policy, standings=standings)
        weighed = [self._impacts.described(kept) for kept in policy.weigh([finding])]
        if not needs_sign_off(finding, self._standards.sign_off):
            return weighed
        sign_off = self._sign_off(finding, self._impacts.parties(finding), is_required=True)
        return [settled(kept, sign_off) for kept in weighed]

    def _sign_off(self, finding: Finding, parties: Sequence[str], *, is_required: bool) -> SignOff:
        sign_off = sign_off_of(finding, parties, self._approvals if parties else ())
        if parties:
            self._sign_offs.append(sign_off)
        if is_required and sign_off.waiting:
            context = self.policy.context
            self._required += reminders(sign_off, context, owners_edited=self._owners_edited)
        return sign_off

    @cached_property
    def _owners_edited(self) -> bool:
        tree, base = self._sides.tree, self._sides.base_tree
        return bool(tree and base and owners_differ(base, tree))

    @cached_property
    def _approvals(self) -> tuple[Approval, ...]:
        tree = self._sides.policy_tree if self._owners_edited else self._sides.tree
        return read_approvals(tree) if tree else ()

    def _about_consumers(self) -> Iterator[Finding]:
        sides, policy, pair = self._sides, self.policy, self._sides.manifests
        if not self._consumers and not self._own_consumers:
            return
        before = self._offers(sides.before, pair.base if pair else None)
        after = self._offers(sides.after, pair.head if pair else None)
        known = {(gap.key, gap.needed): gap for gap in unmet_needs(self._consumers, before)}
        opened, is_required = set(), "break" in self._standards.sign_off
        for gap in unmet_needs(self._consumers, after):
            earlier = known.get((gap.key, gap.needed))
            if gap.name in before and not (earlier and gap.is_within(earlier)):
                opened.add(gap.key)
                for finding in judge([gap], policy.context):
                    sign_off = self._sign_off(finding, [gap.consumer.name], is_required=is_required)
                    blocking = policy.weigh([replace(finding, severity=Severity.ERROR)])
                    yield from (settled(kept, sign_off) for kept in blocking)
        standing = (g for g in unmet_needs(self._own_consumers, after) if g.key not in opened)
        # What this change takes away has a finding of its own.
        typos = {(r.consumer.name, r.missing) for r in unknown_reads(self._own_consumers, before)}
        unknown = unknown_reads(self._own_consumers, after)
        misspelt = (read for read in unknown if (read.consumer.name, read.missing) in typos)
        yield from policy.weigh(judge([*standing, *misspelt], policy.context))

    def _offers(self, contracts: Sequence[Contract], manifest: Manifest | None) -> Offers:
        needy = {r.model for consumer in self._consumers for r in consumer.reads if r.has_needs}
        names = needy.difference(t.name for contract in contracts for t in contract.interfaces)
        if not manifest or not names:
            return offers_of(contracts)
        from dbt_contracts_gen.dbt_project.manifest_interfaces import interfaces

        return offers_of(contracts, interfaces(manifest, names))

    def _shortfalls(self) -> list[Finding]:
        sides = self._sides
        if sides.tree is None:
            return []
        found = self._violations(sides.after, is_head=True)
        if not found:
            return []
        return unexcused(
            found,
            agreed=read_baseline(sides.policy_tree or sides.tree),
            proposed=read_baseline(sides.tree),
            existing=lambda: [f.fingerprint for f in self._violations(sides.before, is_head=False)],
        )

    def _violations(self, contracts: Sequence[Contract], *, is_head: bool) -> list[Finding]:
        sides, graph = self._sides, None
        if sides.tree is None:
            return []
        if PII_LINEAGE in self._standards.require and sides.lineage:
            from dbt_contracts_gen.project.project_graph import graph_of

            base, head = sides.lineage(sorted(table_names(sides.tree) or ()))
            graph = graph_of(head, sides.tree) if is_head else graph_of(base, sides.base_tree)
        return violations(self._standards, contracts, sides.tree, self.policy.context, graph)


def _read_consumers(tree: FileTree, settings: Settings) -> tuple[Consumer, ...]:
    if isinstance(tree, CommitTree):
        tree.load(f for path in settings.impact.consumer_paths for f in tree.files_under(path))
    return read_consumers(tree, settings)
