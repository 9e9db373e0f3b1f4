"""`dcg hub pull`: bring the pins up to date, and say what that means for this project."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from dbt_contracts_gen.commands.hub.member import hub_of
from dbt_contracts_gen.contracts.editing import editing, node_at
from dbt_contracts_gen.hub.connection import Hub
from dbt_contracts_gen.hub.layout import POLICIES
from dbt_contracts_gen.hub.news import News, news_about
from dbt_contracts_gen.hub.pins import Subscription, write_subscription
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.impact import Effect, Impact, worst_of_each
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.project.subscriptions import OwnReads
from dbt_contracts_gen.reports.building import build_report
from dbt_contracts_gen.reports.impact_summary import reader_details, with_impacts
from dbt_contracts_gen.system.pending import FileChange, PendingTree

_UNREAD = ("unaffected", "everything in this project")


def pull(project: Project, today: date, *, dry_run: bool) -> tuple[Report, tuple[FileChange, ...]]:
    hub = hub_of(project)
    contents, judge = hub.contents, _Judge(project, hub.notes)
    findings: list[Finding] = []
    with project.editing(dry_run=dry_run) as pending:
        for one in project.subscriptions:
            findings += filter(
                None, (judge.weighed(one, n) for n in news_about(one, contents, today))
            )
            if table := contents.tables(one.producer).find(one.entry.model, one.entry.version):
                keys = {"version": table.version and int(table.version)}
                text = contents.contract_text(one.producer, table)
                write_subscription(pending, one.file, keys, table.pin, text)
        has_new_pins = bool(pending.changes())
        judge.notes += _pull_policy(project, hub, pending)
        _ = project.as_in(pending).pinned_sources  # nothing is kept that `generate` would refuse
    judge.notes.append(f"Pulled {counted(len(project.subscriptions), 'subscription')}.")
    if has_new_pins and project.is_dbt and not dry_run:
        judge.notes.append("Run `dcg generate` to bring the sources up to date.")
    report = build_report("pull", findings, project.disk, notes=judge.notes)
    report = replace(report, extra={"updated": [change.path for change in pending.changes()]})
    return with_impacts(report, judge.impacts, ()) if judge.impacts else report, pending.changes()


@dataclass
class _Judge:
    project: Project
    notes: list[str]
    impacts: dict[str, list[Impact]] = field(default_factory=dict)  # by fingerprint

    @cached_property
    def _reads(self) -> OwnReads:
        """dbt is started only when there is something to trace."""
        return OwnReads.ask(self.project, self.notes)

    def weighed(self, one: Subscription, news: News) -> Finding | None:
        """What touches nothing that is read here is only a note, or is left out."""
        finding = news.finding
        if not news.columns:
            return finding
        impacts = [i for column in news.columns for i in self._reads.impacts(one, column)]
        hurt = [r for r in worst_of_each(impacts) if r.effect is not Effect.UNAFFECTED]
        if not hurt and not any(c is None or one.read.includes(c) for c in news.columns):
            harmless = replace(finding, severity=Severity.INFO, details=(*finding.details, _UNREAD))
            return None if news.is_standing else harmless
        if hurt:
            self.impacts[finding.fingerprint] = impacts
        return replace(finding, details=(*finding.details, *reader_details(hurt)))


def _pull_policy(project: Project, hub: Hub, pending: PendingTree) -> Iterator[str]:
    pin, newest = project.policy.pin, hub.contents.tree
    then = hub.at_commit(pin.commit) if pin else None
    if not (pin and then and then.differs(newest, POLICIES)):
        return
    with editing(pending, pin.location.file) as data:
        node_at(data, pin.location.path[:-1])["extends"] = f"{pin.file}@{newest.commit}"
    _ = project.as_in(pending).policy  # a pin must not move to a policy that cannot be read
    yield "The hub's policies have changed. `dcg lint` shows what they ask of this project."
