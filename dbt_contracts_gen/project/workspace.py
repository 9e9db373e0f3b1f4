"""The project that a command works on."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from dbt_contracts_gen.governance.settings import read_settings
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.settings import Settings
from dbt_contracts_gen.system.files import Folder

PROJECT_FILE = "dbt_project.yml"


class Workspace(Struct, frozen=True):
    tree: Folder
    settings: Settings

    @property
    def root(self) -> Path:
        return self.tree.root

    def existing(self, paths: Sequence[Path]) -> list[str]:
        """Paths from the command line, taken from the current folder or else from the project's."""
        found = [path if path.exists() else self.root / path for path in paths]
        for given, path in zip(paths, found, strict=True):
            if not path.exists():
                raise DcgError("there is no such file", "correct the path", Location(str(given)))
        return [self.tree.relative(path) for path in found]


def find_root(project_dir: Path | None, *, need_project: bool = True) -> Path:
    """The given folder, else the nearest dbt project above, else the only one just below."""
    if project_dir is not None and not project_dir.is_dir():
        raise DcgError(f"there is no folder {project_dir}", "correct --project-dir")
    start = (project_dir or Path.cwd()).resolve()
    for folder in (start,) if project_dir else (start, *start.parents):
        if (folder / PROJECT_FILE).is_file():
            return folder
    below = [] if project_dir else [file.parent for file in start.glob(f"*/{PROJECT_FILE}")]
    if len(below) == 1 and (need_project or not (start / "contracts").is_dir()):
        return below[0]
    if need_project:
        cause = f"no {PROJECT_FILE} in {start}{'' if project_dir else ' or above it'}"
        raise DcgError(cause, "pass --project-dir, or create a project with `dcg init`")
    return start


def open_workspace(project_dir: Path | None, *, need_project: bool = True) -> Workspace:
    tree = Folder(find_root(project_dir, need_project=need_project))
    return Workspace(tree, read_settings(tree))
