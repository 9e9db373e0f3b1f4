"""`dcg init`: set up a dbt project for contracts, or make a new one from them."""

import posixpath
import re
from pathlib import Path

from dbt_contracts_gen.adapters import DEFAULT_ADAPTER, find_adapter, get_adapter
from dbt_contracts_gen.commands.edited import Edited
from dbt_contracts_gen.commands.generate import findings_of
from dbt_contracts_gen.contracts.reading import contract_files, read_contracts
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE
from dbt_contracts_gen.governance.settings import read_settings
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.project.root import find_root
from dbt_contracts_gen.reports.remarks import remarks_text
from dbt_contracts_gen.settings import SETTINGS_FILE, Settings
from dbt_contracts_gen.system.files import Folder
from dbt_contracts_gen.system.pending import PendingTree
from dbt_contracts_gen.system.templates import Templates
from dbt_contracts_gen.yamlio.splice.writer import Writer

_USUAL_FOLDER = "contracts"


def init(
    project_dir: Path | None,
    contracts: Path | None = None,
    *,
    adapter: str | None = None,
    name: str | None = None,
    dry_run: bool,
) -> Edited:
    """No file that is there is replaced, so it is safe to run again."""
    is_to_be_made = project_dir is not None and not project_dir.exists()
    root = (
        project_dir if project_dir and is_to_be_made else find_root(project_dir, need_project=False)
    )
    folder = Folder(root)
    with Project(folder, folder).editing(dry_run=dry_run) as pending:
        project = Project(pending, folder)
        adapter = adapter and get_adapter(adapter).name
        places = _contract_places(folder, pending, contracts)
        if project.is_dbt:
            return _existing_project(project, pending, places, adapter)
        return _new_project(
            folder, pending, places, adapter or DEFAULT_ADAPTER, name or folder.root.name
        )


def _contract_places(folder: Folder, pending: PendingTree, given: Path | None) -> list[str]:
    """Where the contracts are. Those from outside the repository are copied in."""
    if given is None:
        settled = read_settings(folder).contract_paths
        is_set_up = pending.read(SETTINGS_FILE) or pending.read(PROJECT_FILE)
        if is_set_up or contract_files(folder, settled) or not folder.root.is_dir():
            return list(settled)
        return _contracts_at_top(folder) or list(settled)
    if not given.exists():
        raise DcgError("there is no such file or folder", "correct the path", Location(str(given)))
    path = folder.relative(given)
    if folder.holds(path):
        found = _contracts_at_top(folder) if path == "." else [path]
    else:
        source = Folder(given if given.is_dir() else given.parent)
        for contract in read_contracts(source, ["." if given.is_dir() else given.name]):
            for file in (contract.file, *contract.includes):
                copy = posixpath.normpath(f"{_USUAL_FOLDER}/{file}")
                _write_once(pending, copy, source.read(file) or b"")
        found = [_USUAL_FOLDER]
    if not read_contracts(pending, found):
        fix = "name a contract, or a folder of them"
        raise DcgError("there is no contract here", fix, Location(str(given)))
    return found


def _contracts_at_top(folder: Folder) -> list[str]:
    files = sorted(path.name for path in folder.root.glob("*.y*ml"))
    return [contract.file for contract in read_contracts(folder, files)]


def _new_project(
    folder: Folder, pending: PendingTree, places: list[str], adapter: str, name: str
) -> Edited:
    name = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")
    name = name if name[:1].isalpha() else f"project_{name}".rstrip("_")
    templates = Templates(pending, Settings().templates)
    files = {PROJECT_FILE: PROJECT_FILE, ".gitignore": "gitignore"}
    files |= {"profiles.yml": "profiles.yml"} if adapter == DEFAULT_ADAPTER else {}
    if not read_contracts(pending, places):
        files[f"{places[0]}/orders.yaml"] = "example_contract.yaml"
    for path, template in files.items():
        context = {"name": Writer().inline(name)}
        _write_once(pending, path, templates.render(f"project/{template}", context))
    _write_settings(pending, places, adapter)
    project = Project(pending, folder)
    plan = project.plan()
    pending.include(plan.changes)
    first = "" if adapter == DEFAULT_ADAPTER else f"Add a {adapter} profile called `{name}`. "
    summary = f"{first}Run `dbt build`, then replace each starter query with the real one."
    return Edited(
        pending.changes(),
        summary,
        remarks=remarks_text(findings_of(plan, project.settings), pending),
    )


def _existing_project(
    project: Project, pending: PendingTree, places: list[str], adapter: str | None
) -> Edited:
    """No model is touched before the user has run `generate`, and can preview that."""
    known = find_adapter(project.stated_adapter or "")
    _write_settings(pending, places, adapter or (known.name if known else None))
    if read_contracts(pending, places):
        summary = "Next: `dcg generate --dry-run` shows what the contracts would add."
    else:
        if not pending.files_under(places[0]):
            _write_once(pending, f"{places[0]}/.gitkeep", "")
        summary = f"Next: `dcg adopt` puts your public models under contracts in {places[0]}/."
    return Edited(pending.changes(), summary)


def _write_settings(pending: PendingTree, places: list[str], adapter: str | None) -> None:
    contracts = Writer().inline(places[0] if len(places) == 1 else places)
    context = {"contracts": contracts, "adapter": adapter}
    text = Templates(pending, Settings().templates).render("project/dcg.yml", context)
    _write_once(pending, SETTINGS_FILE, text)


def _write_once(pending: PendingTree, path: str, content: str | bytes) -> None:
    if pending.read(path) is None:
        pending.write(path, content)
