"""Where a project's history and dbt's artifacts lie."""

import os
from pathlib import Path

from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE, load_as_dbt_does, with_defaults
from dbt_contracts_gen.health.history import History
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.project.workspace import Workspace
from dbt_contracts_gen.settings import SETTINGS_FILE
from dbt_contracts_gen.system.files import read_text
from dbt_contracts_gen.yamlio.positions import located_errors


def open_history(
    workspace: Workspace, path: Path | None = None, *, scratch: bool = False
) -> History:
    """Only the command line and the environment may name a file outside the repository."""
    if named := path or os.environ.get("DCG_HISTORY"):
        return History(Path(named), scratch=scratch)
    configured = workspace.settings.health.history
    if not workspace.tree.holds(configured):
        with located_errors(workspace.tree):
            fix = "name such a file with --history or DCG_HISTORY"
            at = Location(SETTINGS_FILE, ("health", "history"))
            raise DcgError(f"{configured} lies outside the repository", fix, at)
    return History(workspace.root / configured, scratch=scratch)


def target_folder(workspace: Workspace) -> Path:
    if named := os.environ.get("DBT_ENGINE_TARGET_PATH") or os.environ.get("DBT_TARGET_PATH"):
        return workspace.root / named
    project = load_as_dbt_does(read_text(workspace.tree, PROJECT_FILE) or "", PROJECT_FILE)
    configured = project.get("target-path") if isinstance(project, dict) else None
    folder = with_defaults(str(configured or "target"))
    return workspace.root / (folder if workspace.tree.holds(folder) else "target")
