"""`dcg catalog`: write the site."""

import json
import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path

import msgspec
from msgspec import Struct

from dbt_contracts_gen.catalog.content import Catalog
from dbt_contracts_gen.catalog.site import site_files
from dbt_contracts_gen.commands.changelog import changelog
from dbt_contracts_gen.commands.health import current_health
from dbt_contracts_gen.contracts.formats.refs import Fetch
from dbt_contracts_gen.dbt_project.layout import read_project
from dbt_contracts_gen.dbt_project.manifest import read_manifest
from dbt_contracts_gen.dbt_project.manifest_graph import read_graph
from dbt_contracts_gen.governance.consumers import read_consumers
from dbt_contracts_gen.health.audience import Readership
from dbt_contracts_gen.health.states import Health
from dbt_contracts_gen.lifecycle.guide import guide_path
from dbt_contracts_gen.model.changelog import ChangelogEntry
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.graph import Graph
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.project.history import target_folder
from dbt_contracts_gen.project.manifests import project_manifest
from dbt_contracts_gen.project.workspace import Workspace, open_workspace
from dbt_contracts_gen.system.files import Folder, read_text
from dbt_contracts_gen.system.pending import FileChange, PendingTree
from dbt_contracts_gen.system.templates import Templates
from dbt_contracts_gen.system.writing import apply_changes

# Lists the files that we wrote, so that no other is ever replaced or deleted.
RECORD = "dcg-catalog.json"
_OUR_KIND = re.compile(r"(assets/|tables/)?[\w.-]+\.(html|css|js|svg)")


class _Record(msgspec.Struct):
    files: list[str]


class CatalogRequest(Struct, frozen=True):
    today: date
    project_dir: Path | None = None
    out: Path | None = None
    manifest: Path | None = None
    history: Path | None = None
    dry_run: bool = False
    fetch: Fetch | None = None


class Written(Struct, frozen=True):
    front_page: Path
    tables: int
    changes: tuple[FileChange, ...]
    notes: tuple[str, ...]


def write_catalog(request: CatalogRequest) -> Written:
    workspace = open_workspace(request.project_dir)
    out = request.out or target_folder(workspace) / "contracts"
    if out.exists() and not out.is_dir():
        raise DcgError("this is a file", "name a folder with --out", Location(str(out)))
    if request.history and not request.history.is_file():
        raise DcgError("there is no such file", "correct --history", Location(str(request.history)))
    notes: list[str] = []
    health = current_health(workspace, request.today, request.history, request.fetch)
    consumers = read_consumers(workspace.tree, workspace.settings)
    catalog = Catalog(
        project=read_project(workspace.tree).name,
        health=health,
        readership=Readership(consumers, _graph(workspace, request.manifest, notes)),
        changelog=_changelog(workspace, notes),
        guides=_guides(workspace, health),
    )
    files = site_files(catalog, Templates(workspace.tree, workspace.settings.templates))
    site = Folder(out)
    changes = _changes(site, files)
    if not request.dry_run:
        apply_changes(site, changes)
    return Written(out / "index.html", len(health.tables), changes, tuple(notes))


def _graph(workspace: Workspace, named: Path | None, notes: list[str]) -> Graph | None:
    """From the manifest that dbt last wrote. Only when there is none is dbt started."""
    last = target_folder(workspace) / "manifest.json"
    if named or last.is_file():
        return read_graph(read_manifest(named or last).data)
    try:
        return read_graph(project_manifest(workspace.root).data)
    except DcgError as error:
        notes.append(f"lineage is left out: {error.cause}; pass --manifest")
        return None


def _changelog(workspace: Workspace, notes: list[str]) -> list[ChangelogEntry] | None:
    try:
        return changelog(workspace)
    except DcgError as error:
        notes.append(f"the changelog is left out: {error.cause}")
        return None


def _guides(workspace: Workspace, health: Health) -> dict[str, str]:
    guides = {}
    for table in (found.table for found in health.tables if found.table.interface.version):
        path = guide_path(table.interface.name, table.interface.version or "")
        if workspace.tree.holds(path) and (text := read_text(workspace.tree, path)):
            guides[table.key] = text
    return guides


def _changes(site: Folder, files: Mapping[str, str]) -> tuple[FileChange, ...]:
    try:
        earlier = msgspec.json.decode(site.read(RECORD) or b'{"files": []}', type=_Record).files
    except msgspec.DecodeError:
        fix = "delete the folder, and write the catalog again"
        raise DcgError("the file is damaged", fix, Location(str(site.root / RECORD))) from None
    ours = set(filter(_OUR_KIND.fullmatch, earlier))
    pending = PendingTree(site)
    for path, text in files.items():
        if path not in ours and (site.root / path).exists():
            fix = "name another folder with --out, or move the file"
            raise DcgError(
                "the catalog would replace this file", fix, Location(str(site.root / path))
            )
        pending.write(path, text.encode(errors="replace"))
    for path in sorted(ours - files.keys()):
        pending.delete(path)
    pending.write(RECORD, json.dumps({"format": 1, "files": sorted(files)}, indent=1) + "\n")
    return pending.changes()
