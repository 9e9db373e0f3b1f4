"""`dcg hub pull`: bring the pins up to date, and say what that means for this project."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial
from typing import NamedTuple

from dbt_contracts_gen.commands.hub.member import hub_of
from dbt_contracts_gen.compare.changes import ColumnAdded
from dbt_contracts_gen.contracts.editing import editing, node_at
from dbt_contracts_gen.hub.connection import Hub
from dbt_contracts_gen.hub.contents import Contents
from dbt_contracts_gen.hub.layout import POLICIES
from dbt_contracts_gen.hub.moves import Move, move_of
from dbt_contracts_gen.hub.news import News, about, lost_columns, news_about
from dbt_contracts_gen.hub.pins import Subscription, write_subscription
from dbt_contracts_gen.hub.sources import refuse_unusable, source_keys
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.impact import Effect, Impact, Reader, worst_of_each
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.project.subscriptions import OwnReads
from dbt_contracts_gen.reports.building import build_report
from dbt_contracts_gen.reports.impact_summary import reader_details, with_impacts
from dbt_contracts_gen.rules import rule_of
from dbt_contracts_gen.rules.compat.table_moved import table_moved
from dbt_contracts_gen.rules.hub.upstream_removed import UPSTREAM_REMOVED
from dbt_contracts_gen.rules.hub.upstream_unpromised import UPSTREAM_UNPROMISED
from dbt_contracts_gen.rules.hub.upstream_unread import UPSTREAM_UNREAD
from dbt_contracts_gen.system.pending import FileChange, PendingTree

_UNREAD = ("unaffected", "everything in this project")


class _Pulled(NamedTuple):
    was: Subscription
    now: Subscription
    contract: bytes | None  # None leaves its files alone
    news: list[News]


def pull(project: Project, today: date, *, dry_run: bool) -> tuple[Report, tuple[FileChange, ...]]:
    hub = hub_of(project)
    contents, judge = hub.contents, _Judge(project, hub.notes)
    findings: list[Finding] = []
    with project.editing(dry_run=dry_run) as pending:
        every = [_pulled(project, one, contents, today) for one in project.subscriptions]
        for one in every:
            move = judge.move(one, every)
            findings += filter(None, (judge.weighed(one.was, news, move) for news in one.news))
            if one.contract is not None:
                findings += judge.unkept_reads(one, contents)
                entry = one.now.entry
                keys = {"version": entry.version and int(entry.version)}
                pin = move.pin if move else entry.pinned
                write_subscription(pending, one.was.file, keys, pin, one.contract)
        has_new_pins = bool(pending.changes())
        judge.notes += _pull_policy(project, hub, pending)
    judge.notes.append(f"Pulled {counted(len(project.subscriptions), 'subscription')}.")
    if has_new_pins and project.is_dbt and not dry_run:
        judge.notes.append("Run `dcg generate` to bring the sources up to date.")
    report = build_report("hub pull", findings, project.disk, notes=judge.notes)
    report = replace(report, extra={"updated": [change.path for change in pending.changes()]})
    return with_impacts(report, judge.impacts, ()) if judge.impacts else report, pending.changes()


def is_whole(report: Report) -> bool:
    return all(rule_of(finding) is not UPSTREAM_UNREAD for finding in report.findings)


def _pulled(project: Project, one: Subscription, contents: Contents, today: date) -> _Pulled:
    """One producer's fault must not hide another's break."""
    try:
        news = list(news_about(one, contents, today))
        table = contents.tables(one.producer).find(one.entry.model, one.entry.version)
        if table is None:
            return _Pulled(one, one, None, news)
        entry = replace(one.entry, version=table.version, pinned=table.pin)
        now = replace(one, entry=entry, release=contents.contract(one.producer, table))
        if project.is_dbt and now != one:
            refuse_unusable(now)
        return _Pulled(one, now, contents.contract_text(one.producer, table), news)
    except DcgError as error:
        message = f"{one.label} was not pulled: {error.cause}"
        is_own = error.at and error.at.file == one.file
        fix = error.fix if is_own else f"ask {one.producer} to mend what it has published"
        found = about(UPSTREAM_UNREAD, one, message, fix)
        details = (("in", error.at.file),) if error.at else ()
        return _Pulled(one, one, None, [News(replace(found, details=details))])


@dataclass
class _Judge:
    project: Project
    notes: list[str]
    impacts: dict[str, list[Impact]] = field(default_factory=dict)  # by fingerprint

    @cached_property
    def _reads(self) -> OwnReads:
        return OwnReads.ask(self.project, self.notes)

    def move(self, one: _Pulled, every: Sequence[_Pulled]) -> Move | None:
        if not any(rule_of(news.finding) is table_moved for news in one.news):
            return None
        name = one.was.entry.source.name
        places = {source_keys(other.now) for other in every if other.now.entry.source.name == name}
        splits = self.project.is_dbt and len(places) > 1
        return move_of(one.was, one.now.entry.pinned, self._reads.stated(one.was), splits=splits)

    def weighed(self, one: Subscription, news: News, move: Move | None) -> Finding | None:
        """What touches nothing that is read here is only a note, or is left out."""
        finding = news.finding
        if move and rule_of(finding) is table_moved:
            finding = replace(finding, severity=move.severity, help=move.help)
            if move.severity is not Severity.ERROR:
                return finding
        if rule_of(finding).on is ColumnAdded:
            fix = "name the columns in place of `*`, or add this one to that model's contract"
            refused = replace(finding, severity=Severity.ERROR, help=fix)
            return self._if_any(refused, one, lambda reader: reader.refuses_column) or finding
        if not news.columns:
            return finding
        impacts = [i for column in news.columns for i in self._reads.impacts(one, column)]
        hurt = [r for r in worst_of_each(impacts) if r.effect is not Effect.UNAFFECTED]
        if not hurt and not any(c is None or one.read.includes(c) for c in news.columns):
            details = (*finding.details, _UNREAD)
            fix = finding.help if finding.severity is Severity.INFO else ""
            harmless = replace(finding, severity=Severity.INFO, help=fix, details=details)
            return None if news.is_standing else harmless
        return self._with_readers(finding, impacts, hurt) if hurt else finding

    def unkept_reads(self, pulled: _Pulled, contents: Contents) -> Iterator[Finding]:
        """What the models read and the contract lacks, whatever the subscription lists."""
        if not self.project.is_dbt:
            return
        one, breaks = pulled.now, (n for n in pulled.news if n.finding.severity is Severity.ERROR)
        told = {(news.finding.column or "").lower() for news in breaks}
        lost = lost_columns(one, contents)
        for column in (column for column in lost if column not in told):
            message, fix = f"{one.label} does not have {column}", "update what reads it"
            found = about(UPSTREAM_REMOVED, one, message, fix, column)
            fails = partial(self._reads.fails_without, column)
            yield from filter(None, [self._if_any(found, one, fails)])
        if any(self._reads.stated(one).values()):
            return  # it may be a copy, to which its loader adds columns
        for column in (c for c in self._reads.unpromised(one) if c not in (*told, *lost)):
            message = f"your models read {column}, which {one.label} does not promise"
            yield about(UPSTREAM_UNPROMISED, one, message, f"ask {one.producer} to add it", column)

    def _if_any(
        self, finding: Finding, one: Subscription, fails: Callable[[Reader], bool]
    ) -> Finding | None:
        felt = self._reads.impacts(one, finding.column)
        impacts = [replace(i, readers=tuple(filter(fails, i.hurt))) for i in felt]
        hurt = worst_of_each(impacts)
        return self._with_readers(finding, impacts, hurt) if hurt else None

    def _with_readers(self, finding: Finding, impacts: list[Impact], hurt: list[Reader]) -> Finding:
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
