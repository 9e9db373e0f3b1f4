"""Which folder a command works on."""

from pathlib import Path

from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE
from dbt_contracts_gen.model.errors import DcgError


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
