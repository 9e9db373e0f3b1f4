"""`dcg health`: record dbt's results, and judge each table by its history."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta, timezone
from pathlib import Path

from msgspec import Struct

from dbt_contracts_gen.dbt_project.artifacts import read_artifact
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE
from dbt_contracts_gen.health.alerts import send_alerts
from dbt_contracts_gen.health.assess import assess, period_of
from dbt_contracts_gen.health.attainment import Period
from dbt_contracts_gen.health.audience import Readership
from dbt_contracts_gen.health.history import History, open_history
from dbt_contracts_gen.health.observe import RUNS_ON_DATA, Observer
from dbt_contracts_gen.health.states import Health
from dbt_contracts_gen.health.tables import MonitoredTable, contracted_tables
from dbt_contracts_gen.model.durations import parse_duration
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.runs import Artifact, RunResults
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.settings import SETTINGS_FILE
from dbt_contracts_gen.yamlio.positions import located_errors

RESULT_FILES = ("run_results.json", "sources.json")
CATALOG_FILE = "catalog.json"
_CLOCK_SKEW = timedelta(hours=1)
_LONGEST_PERIOD = timedelta(days=3660)


class HealthRequest(Struct, frozen=True):
    today: date
    project_dir: Path | None = None
    artifacts: Sequence[Path] = ()
    compare_catalog: bool = False
    history: Path | None = None
    window: str | None = None
    alert: bool = False
    dry_run: bool = False
    allow_remote_refs: bool = False


class Checkup(Struct, frozen=True):
    health: Health
    notes: tuple[str, ...]
    undelivered: tuple[DcgError, ...] = ()


def check_health(request: HealthRequest) -> Checkup:
    project = Project.open(request.project_dir, allow_remote_refs=request.allow_remote_refs)
    period = reporting_period(project, request.today, request.window)
    files = artifact_files(project, request.artifacts, catalog=request.compare_catalog)
    artifacts = {file: read_artifact(file) for file in files}
    observer = project_observer(project)
    with open_history(
        project.disk, project.settings, request.history, scratch=request.dry_run
    ) as history:
        notes = list(record(history, observer, artifacts, dry_run=request.dry_run))
        if history.is_empty:
            cause = "; ".join(notes) or "there are no results yet, in dbt's target or the history"
            raise DcgError(cause, "run `dbt build`, or name its run_results.json")
        health = judge(project, history, observer.tables, period)
        notes += (
            f"{file.name} is dated {found.at:%Y-%m-%d %H:%M} UTC, outside the window: see --today"
            for file, found in artifacts.items()
            if not health.period.since <= found.at <= health.period.until
        )
        if b"dcg_measure_tables" not in (project.tree.read(PROJECT_FILE) or b""):
            hook = 'on-run-end: "{{ dcg_measure_tables(results) }}"'
            steps = f"add to {PROJECT_FILE}: {hook}; then run `dcg generate`"
            notes.append(f"to count rows and nulls for drift, {steps}")
        if not request.alert:
            return Checkup(health, tuple(notes))
        sent, undelivered = send_alerts(
            project.settings.health,
            _readership(project, notes),
            history,
            health,
            project.tree,
            dry_run=request.dry_run,
        )
    return Checkup(health, (*notes, *sent), tuple(undelivered))


def current_health(project: Project, today: date, history_file: Path | None = None) -> Health:
    """From the history and whatever dbt last wrote. Nothing is stored."""
    period = reporting_period(project, today)
    artifacts = {file: read_artifact(file) for file in artifact_files(project, ())}
    observer = project_observer(project)
    with open_history(project.disk, project.settings, history_file, scratch=True) as history:
        list(record(history, observer, artifacts, dry_run=True))
        return judge(project, history, observer.tables, period)


def project_observer(project: Project) -> Observer:
    plan = project.plan(exposures=False)
    tables = contracted_tables(plan)
    return Observer(plan.project_name, plan.target.adapter, tables, plan.stand_ins)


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
    if period.now.date() == now.date():
        # The machine that ran dbt may be a little ahead of this one.
        newest = history.newest(now + _CLOCK_SKEW) or now
        end = max(now, newest + timedelta(seconds=1))
        period = Period(now, end, period.window, period.stale_after)
    found = []
    for table in tables:
        own = period_of(table, period)
        runs = history.runs(table.key, own.since - own.stale_after, own.until)
        measurements = history.measurements(table.key, own.since, own.until)
        deviations = project.settings.health.drift_deviations
        found.append(assess(table, runs, measurements, own, deviations))
    return Health(period, tuple(found))


def reporting_period(project: Project, today: date, window: str | None = None) -> Period:
    """The whole of that day counts, and results are aged against its start."""
    if not 1970 < today.year < 9000:
        raise DcgError(f"there can be no results for {today}", "correct --today")
    start = datetime.combine(today, time(), timezone.utc)
    settings = project.settings.health
    with located_errors(project.tree):
        return Period(
            now=start,
            until=start + timedelta(days=1, microseconds=-1),
            window=_duration(window or settings.window, None if window else "window"),
            stale_after=_duration(settings.stale_after, "stale_after"),
        )


def _duration(text: str, setting: str | None) -> timedelta:
    duration = parse_duration(text)
    if not duration or duration > _LONGEST_PERIOD:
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
    return Readership(project.analysis(manifest, contracts=contracts, consumers=consumers or ()))
