"""`dcg catalog`: write the site."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

from msgspec import Struct

from dbt_contracts_gen.catalog.content import Catalog
from dbt_contracts_gen.catalog.hub_content import HubCatalog
from dbt_contracts_gen.catalog.hub_site import hub_site_files
from dbt_contracts_gen.catalog.site import site_files
from dbt_contracts_gen.catalog.writing import write_site
from dbt_contracts_gen.commands.audit import audit_of
from dbt_contracts_gen.commands.changelog import changelog
from dbt_contracts_gen.commands.health import current_health, reporting_period
from dbt_contracts_gen.commands.history import refuse_missing
from dbt_contracts_gen.commands.hub.whole import whole_hub
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.health.audience import Readership
from dbt_contracts_gen.health.states import Health
from dbt_contracts_gen.hub.survey import Survey
from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.impact.subscribers import Subscribers
from dbt_contracts_gen.lifecycle.guide import guide_path
from dbt_contracts_gen.model.audit import Audit
from dbt_contracts_gen.model.changelog import ChangelogEntry
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.system.files import Folder, read_text
from dbt_contracts_gen.system.pending import FileChange
from dbt_contracts_gen.system.writing import editing_folder


class CatalogRequest(Struct, frozen=True):
    today: date  # or a moment
    project_dir: Path | None = None
    out: Path | None = None
    manifest: Path | None = None
    history: str | None = None
    dry_run: bool = False
    allow_remote_refs: bool = False
    cached_hub: bool = False


class Written(Struct, frozen=True):
    front_page: Path
    tables: int
    changes: tuple[FileChange, ...]
    notes: tuple[str, ...]


def write_catalog(request: CatalogRequest) -> Written:
    project = Project.open(
        request.project_dir,
        allow_remote_refs=request.allow_remote_refs,
        manifest_file=request.manifest,
        cached_hub=request.cached_hub,
    )
    out = request.out or project.target_folder / "contracts"
    _refuse_file(out)
    if request.history:
        refuse_missing(request.history)
    notes: list[str] = []
    health = current_health(project, request.today, request.history)
    manifest, others = _manifest(project, notes), _other_projects(project, notes)
    analysis = project.analysis(
        manifest,
        others,
        contracts=project.generated_contracts,
        subscribers=_subscribers(project, notes),
    )
    catalog = Catalog(
        project=project.layout.name,
        health=health,
        readership=Readership(analysis),
        changelog=_changelog(project, notes),
        guides=_guides(project, health),
        audit=_audit(project, manifest, analysis, health.period.until.date(), notes),
    )
    changes = _write(out, site_files(catalog, project.templates), dry_run=request.dry_run)
    return Written(out / "index.html", len(health.tables), changes, tuple(notes))


def write_hub_catalog(request: CatalogRequest) -> Written:
    if request.manifest or request.history:
        raise DcgError(
            "--hub shows what the projects have published", "leave out --manifest and --history"
        )
    project, contents, notes = whole_hub(request.project_dir, cached_hub=request.cached_hub)
    out = request.out or project.target_folder / "hub"
    _refuse_file(out)
    period = reporting_period(project, request.today)
    catalog = HubCatalog(Survey(contents, period.until.date()), Health(period, ()))
    changes = _write(out, hub_site_files(catalog, project.templates), dry_run=request.dry_run)
    notes += (f"{error.at} is left out: {error.cause}" for error in catalog.survey.faults)
    return Written(out / "index.html", len(catalog.survey.tables), changes, tuple(notes))


def _refuse_file(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise DcgError("this is a file", "name a folder with --out", Location(str(out)))


def _write(out: Path, files: Mapping[str, str], *, dry_run: bool) -> tuple[FileChange, ...]:
    site = Folder(out)
    with editing_folder(site, dry_run=dry_run) as pending:
        write_site(site, pending, files)
    return pending.changes()


def _subscribers(project: Project, notes: list[str]) -> Subscribers | None:
    try:
        subscribers = project.subscribers
        notes += project.hub_notes
        return subscribers
    except DcgError as error:
        notes.append(f"the subscribers are left out: {error.cause}")
        return None


def _manifest(project: Project, notes: list[str]) -> Manifest | None:
    """The one that dbt last wrote. Only when there is none is dbt started."""
    if project.last_manifest:
        return project.last_manifest
    try:
        return project.manifest
    except DcgError as error:
        notes.append(f"lineage is left out: {error.cause}; pass --manifest")
        return None


def _other_projects(project: Project, notes: list[str]) -> list[Manifest]:
    try:
        return project.other_projects
    except DcgError as error:
        notes.append(f"the readers in other projects are left out: {error.cause}")
        return []


def _audit(
    project: Project, manifest: Manifest | None, analysis: Analysis, today: date, notes: list[str]
) -> Audit | None:
    try:
        return audit_of(project, manifest, analysis, today) if manifest else None
    except DcgError as error:
        notes.append(f"the gaps are left out: {error.cause}")
        return None


def _changelog(project: Project, notes: list[str]) -> list[ChangelogEntry] | None:
    try:
        return changelog(project)
    except DcgError as error:
        notes.append(f"the changelog is left out: {error.cause}")
        return None


def _guides(project: Project, health: Health) -> dict[str, str]:
    guides = {}
    for table in (found.table for found in health.tables if found.table.interface.version):
        path = guide_path(table.interface.name, table.interface.version or "")
        if project.tree.holds(path) and (text := read_text(project.tree, path)):
            guides[table.key] = text
    return guides
