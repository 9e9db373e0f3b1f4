"""Which dbt release is installed. Starting dbt takes seconds, so we look beside it first."""

import os
import re
from pathlib import Path

Release = tuple[int, ...]


def parse_release(text: str) -> Release | None:
    found = re.search(r"\d+\.\d+(?:\.\d+)?", text)
    return tuple(map(int, found[0].split("."))) if found else None


def installed_release(*, may_start_dbt: bool = False) -> Release | None:
    program = find_dbt()
    if program is None:
        return None
    environment = program.resolve().parent.parent
    for pattern in ("lib/python*/site-packages", "Lib/site-packages", "lib/python*/dist-packages"):
        for record in environment.glob(f"{pattern}/dbt_core-*.dist-info"):
            return parse_release(record.name)
    return _ask(program) if may_start_dbt and not _is_script(program) else None


def find_dbt() -> Path | None:
    name = os.environ.get("DCG_DBT") or "dbt"
    folders = [""] if os.path.dirname(name) else os.get_exec_path()
    candidates = (Path(folder, name + ending) for folder in folders for ending in ("", ".exe"))
    return next((path for path in candidates if os.path.isfile(path)), None)


def _is_script(program: Path) -> bool:
    """dbt Core's `--version` asks PyPI for news, and we make no network call unasked."""
    try:
        with program.open("rb") as file:
            return file.read(2) == b"#!"
    except OSError:
        return True


def _ask(program: Path) -> Release | None:
    import subprocess

    try:
        done = subprocess.run([program, "--version"], capture_output=True, text=True, timeout=20)
    except (OSError, subprocess.SubprocessError):
        return None
    # The dbt Cloud CLI has version numbers of its own.
    return None if "Cloud" in done.stdout else parse_release(done.stdout)
