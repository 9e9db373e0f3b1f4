"""Which dbt release is installed. Starting dbt takes seconds, so we look beside it first."""

import os
import re
from pathlib import Path

from dbt_contracts_gen.system.processes import run
from dbt_contracts_gen.system.text import readable

Release = tuple[int, ...]
_SITE_PACKAGES = ("lib/python*/site-packages", "Lib/site-packages", "lib/python*/dist-packages")


def parse_release(text: str) -> Release | None:
    found = re.search(r"\d+\.\d+(?:\.\d+)?", text)
    return tuple(map(int, found[0].split("."))) if found else None


def installed_release(*, may_start_dbt: bool = False) -> Release | None:
    program = find_dbt()
    if program is None:
        return None
    for package in packages_beside(program):
        if package.startswith("dbt_core-"):
            return parse_release(package)
    return _ask(program) if may_start_dbt and not is_script(program) else None


def packages_beside(program: Path) -> list[str]:
    """The names and releases of the installed dbt packages, such as `dbt_duckdb-1.9.0`."""
    environment = program.resolve().parent.parent
    patterns = (f"{folder}/dbt*.dist-info" for folder in _SITE_PACKAGES)
    return sorted(record.stem for pattern in patterns for record in environment.glob(pattern))


def find_dbt() -> Path | None:
    name = os.environ.get("DCG_DBT") or "dbt"
    folders = [""] if os.path.dirname(name) else os.get_exec_path()
    candidates = (Path(folder, name + ending) for folder in folders for ending in ("", ".exe"))
    return next((path for path in candidates if os.path.isfile(path)), None)


def is_script(program: Path) -> bool:
    """dbt Core's `--version` asks PyPI for news, and we make no network call unasked."""
    try:
        with program.open("rb") as file:
            return file.read(2) == b"#!"
    except OSError:
        return True


def _ask(program: Path) -> Release | None:
    try:
        said = readable(run([str(program), "--version"], timeout=20).output)
    except OSError:
        return None
    # The dbt Cloud CLI has version numbers of its own.
    return None if "Cloud" in said else parse_release(said)
