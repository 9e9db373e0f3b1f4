"""`dcg health`: record dbt's results, and judge each table by its history."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from dbt_contracts_gen.commands.generate import WORTH_REMEMBERING
from dbt_contracts_gen.contracts.reading import read_contracts
from dbt_contracts_gen.dbt_project.artifacts import read_artifact
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE
from dbt_contracts_gen.dbt_project.release import installed_release
from dbt_contracts_gen.health.alerts import send_alerts
from dbt_contracts_gen.health.assess import assess
from dbt_contracts_gen.health.attainment import Period
from dbt_contracts_gen.health.audience import Readership
from dbt_contracts_gen.health.history import History, open_history
from dbt_contracts_gen.health.observe import RUNS_ON_DATA, Observer
from dbt_contracts_gen.health.states import Health
from dbt_contracts_gen.health.tables import MonitoredTable, contracted_tables, unreadable_deadlines
from dbt_contracts_gen.health.wiring import Wiring, wiring_of
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.durations import parse_duration
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.graph import Graph
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.runs import Artifact, RunResults
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.settings import SETTINGS_FILE
from dbt_contracts_gen.system.last_run import LastRun, WatchedTree
from dbt_contracts_gen.yamlio.positions import Locator, located_errors

RESULT_FILES = ("run_results.json", "sources.json")
CATALOG_FILE = "catalog.json"
_CLOCK_SKEW = timedelta(hours=1)
_LONGEST_PERIOD = timedelta(days=3660)


class HealthRequest(Struct, frozen=True):
    today: date
    project_dir: Path | None = None
    artifacts: Sequence[Path] = ()
    compare_catalog: bool = False
    history: str | None = None
    window: str | None = None
    alert: bool = False
    dry_run: bool = False
    allow_remote_refs: bool = False
    now: datetime | None = None  # in place of `today`


class Checkup(Struct, frozen=True):
    health: Health
    notes: tuple[str, ...]
    errors: tuple[DcgError, ...] = ()  # which did not stop the report


def check_health(request: HealthRequest) -> Checkup:
    project = Project.open(request.project_dir, allow_remote_refs=request.allow_remote_refs)
    period = reporting_period(project, request.now or request.today, request.window)
    files = artifact_files(project, request.artifacts, catalog=request.compare_catalog)
    artifacts, errors = {}, []
    for file in files:
        try:
            artifacts[file] = read_artifact(file)
        except DcgError as error:
            # A dbt that was killed leaves half a file, and that is when the clock matters most.
            if request.artifacts:
                raise
            errors.append(error)
    observer = project_observer(project)
    with open_history(
        project.disk, project.settings, request.history, scratch=request.dry_run
    ) as history:
        notes = list(record(history, observer, artifacts, dry_run=request.dry_run))
        if history.is_empty and errors:
            raise errors[0]
        if history.is_empty:
            cause = "; ".join(notes) or "there are no results yet, in dbt's target or the history"
            raise DcgError(cause, "run `dbt build`, or name its run_results.json")
        health = judge(project, history, observer.tables, period)
        errors += _located(project, {id(t.contract): t.contract for t in observer.tables}.values())
        notes += (
            f"{file.name} is dated {found.at:%Y-%m-%d %H:%M} UTC, outside the window: see --now"
            for file, found in artifacts.items()
            if not health.period.since <= found.at <= health.period.until
        )
        if b"dcg_measure_tables" not in (project.tree.read(PROJECT_FILE) or b""):
            hook = 'on-run-end: "{{ dcg_measure_tables(results) }}"'
            steps = f"add to {PROJECT_FILE}: {hook}; then run `dcg generate`"
            notes.append(f"to measure the tables for drift, {steps}")
        if not request.alert:
            return Checkup(health, tuple(notes), tuple(errors))
        sent, undelivered = send_alerts(
            project.settings.health,
            _readership(project, notes),
            history,
            health,
            project.tree,
            _escalation(project),
            dry_run=request.dry_run,
        )
    return Checkup(health, (*notes, *sent), (*errors, *undelivered))


def _located(project: Project, contracts: Iterable[Contract]) -> Iterator[DcgError]:
    locator = Locator(project.tree)
    for error in unreadable_deadlines(contracts):
        error.at = error.at and locator.locate(error.at)
        yield error


def current_health(project: Project, today: date, history_file: str | None = None) -> Health:
    """From the history and whatever dbt last wrote. Nothing is stored."""
    period = reporting_period(project, today)
    artifacts = {file: read_artifact(file) for file in artifact_files(project, ())}
    observer = project_observer(project)
    with open_history(project.disk, project.settings, history_file, scratch=True) as history:
        list(record(history, observer, artifacts, dry_run=True))
        return judge(project, history, observer.tables, period)


def project_observer(project: Project) -> Observer:
    contracts, wiring = _wired(project)
    tables = contracted_tables(contracts, wiring)

    @cache
    def graph() -> Graph | None:
        """A page must not wait for a manifest that cannot be read."""
        with suppress(DcgError):
            manifest = project.last_manifest
            return project.graph(manifest, with_tests=True) if manifest else project.graph_of_files
        return None

    return Observer(wiring.project, wiring.adapter, tables, wiring.stand_ins, graph)


def _wired(project: Project) -> tuple[Sequence[Contract], Wiring]:
    """It takes a whole `generate` in memory, and runs come far more often than edits."""
    machine = project.stated_adapter, installed_release()
    last_run = LastRun("health", project.root, project.settings, machine)
    if not project.fetch and (said := last_run.recall(project.tree)):
        wiring = msgspec.json.decode(said[0], type=Wiring)
        return project.placed(read_contracts(project.tree, wiring.contract_files)), wiring
    tree = WatchedTree(project.tree)
    plan = project.as_in(tree).plan(exposures=False)
    wiring = wiring_of(plan)
    if not project.fetch and len(wiring.tables) >= WORTH_REMEMBERING:
        last_run.remember(tree, (), [msgspec.json.encode(wiring).decode()])
    return plan.contracts, wiring


def artifact_files(project: Project, given: Sequence[Path], *, catalog: bool = False) -> list[Path]:
    """A folder stands for the files that dbt wrote in it."""
    files: list[Path] = []
    paths = [path if path.exists() else project.root / path for path in given]
    for path in paths:
        inside = [path / name for name in RESULT_FILES if (path / name).is_file()]
        if path.is_dir() and not inside and not catalog:
            fix = "name the folder that dbt wrote to, or the files"
            raise DcgError(f"it holds no {' or '.join(RESULT_FILES)}", fix, Location(str(path)))
        files += inside if path.is_dir() else [path]
    target = project.target_folder
    if not given:
        files = [target / name for name in RESULT_FILES if (target / name).is_file()]
    if catalog and not any(file.name == CATALOG_FILE for file in files):
        file = next((path for path in paths if path.is_dir()), target) / CATALOG_FILE
        if not file.is_file():
            raise DcgError("there is no such file", "run `dbt docs generate`", Location(str(file)))
        files.append(file)
    return files


def record(
    history: History, observer: Observer, artifacts: dict[Path, Artifact], *, dry_run: bool
) -> Iterator[str]:
    """Yields a line about each file."""
    for file, artifact in sorted(artifacts.items(), key=lambda item: item[1].at):
        if isinstance(artifact, RunResults) and artifact.command not in RUNS_ON_DATA:
            yield f"{file.name} is from `dbt {artifact.command}`, which checks no real data"
            continue
        run = observer.run_of(artifact)
        if not run.observations:
            yield f"{file.name} says nothing about a contracted table"
        elif history.record(run):
            verb = "would record" if dry_run else "recorded"
            yield f"{verb} {counted(len(run.observations), 'result')} from {file.name}"
        else:
            yield f"{file.name} is in the history already"


def judge(
    project: Project, history: History, tables: Sequence[MonitoredTable], period: Period
) -> Health:
    now = datetime.now(timezone.utc)
    if period.now != period.until and period.now.date() == now.date():
        # The machine that ran dbt may be a little ahead of this one.
        newest = history.newest(now + _CLOCK_SKEW) or now
        period = replace(period, now=now, until=max(now, newest + timedelta(seconds=1)))
    deviations = project.settings.health.drift_deviations
    return Health(period, tuple(assess(table, history, period, deviations) for table in tables))


def reporting_period(project: Project, when: date | datetime, window: str | None = None) -> Period:
    """Of a day the whole counts, and results are aged against its start."""
    if not 1970 < when.year < 9000:
        raise DcgError(f"there can be no results for {when}", "correct --now or --today")
    start = datetime.combine(when, time(), timezone.utc)
    ends = (
        (when, when)
        if isinstance(when, datetime)
        else (start, start + timedelta(days=1, microseconds=-1))
    )
    settings = project.settings.health
    with located_errors(project.tree):
        return Period(
            *ends,
            window=_duration(window or settings.window, None if window else "window"),
            stale_after=_duration(settings.stale_after, "stale_after"),
            grace=_duration(settings.grace, "grace"),
        )


def _escalation(project: Project) -> timedelta | None:
    after, at = (
        project.settings.health.escalate_after,
        Location(SETTINGS_FILE, ("health", "alerts")),
    )
    with located_errors(project.tree):
        if after is None and any(route.escalation for route in project.settings.health.alerts):
            raise DcgError(
                "a route is for escalations, and none is ever due",
                "set `health.escalate_after`",
                at,
            )
        return _duration(after, "escalate_after") if after else None


def _duration(text: str, setting: str | None) -> timedelta:
    duration = parse_duration(text)
    if duration is None or duration > _LONGEST_PERIOD or not (duration or setting == "grace"):
        at = Location(SETTINGS_FILE, ("health", setting)) if setting else None
        fix = "write it with a unit, such as `30d` or `12h`"
        raise DcgError(f"`{text}` is not a length of time of ten years or less", fix, at)
    return duration


def _readership(project: Project, notes: list[str]) -> Readership:
    """A page to the producer must not wait for a consumer's file to be mended."""
    contracts, manifest, consumers = project.generated_contracts, None, None
    try:
        consumers = project.consumers
        manifest = project.last_manifest
    except DcgError as error:
        notes.append(f"warning: some consumers may be left out: {error.at}: {error.cause}")
    try:
        subscribers = project.subscribers
    except DcgError as error:
        subscribers = None
        notes.append(f"warning: the subscribers are left out: {error.cause}")
    return Readership(
        project.analysis(
            manifest, contracts=contracts, consumers=consumers or (), subscribers=subscribers
        )
    )
