"""Which folder a command works on."""

import posixpath
from pathlib import Path

from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE
from dbt_contracts_gen.governance.settings import read_settings
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.settings import SETTINGS_FILE
from dbt_contracts_gen.system.files import Folder
from dbt_contracts_gen.system.git import Repository


def find_root(project_dir: Path | None, *, need_project: bool = True) -> Path:
    """The given folder, else the nearest dbt project above, else the only one just below.

    With no dbt project, it is the nearest folder of the repository that has contracts or settings.
    """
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
    top = (not project_dir and Folder(start).repository) or start
    inside = (folder for folder in (start, *start.parents) if folder.is_relative_to(top))
    return next((folder for folder in inside if is_ours(folder)), start)


def is_ours(folder: Path) -> bool:
    return (folder / SETTINGS_FILE).is_file() or (folder / "contracts").is_dir()


def stands_alone(project_dir: Path | None, base: str | None) -> bool:
    """Whether these are an application's contracts, with no dbt project for the gate to read.

    A dbt project that was deleted, or that lies elsewhere, must not pass for none.
    """
    disk = Folder(find_root(project_dir, need_project=False))
    if disk.read(PROJECT_FILE) is not None or not (disk.repository and is_ours(disk.root)):
        return False
    repository = Repository.find(disk.root)
    is_new = base is None and repository.commit_of("HEAD") is None
    names = [] if is_new else repository.tree(repository.merge_base(base).commit).names
    projects = [name for name in names if posixpath.basename(name) == PROJECT_FILE]
    is_below = any(name.startswith(repository.prefix) for name in projects)
    is_below = is_below or any(disk.root.glob(f"*/{PROJECT_FILE}"))
    return not is_below and (not projects or bool(read_settings(disk).databases))
