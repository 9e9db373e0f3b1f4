"""Real dbt projects, real dbt, real git and the real command line, for tests."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner

from dbt_contracts_gen.cli.main import cli
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.system.files import Folder

REPOSITORY = Path(__file__).resolve().parents[2]
SAMPLE = REPOSITORY / "sample_dbt_project"
SHARED = REPOSITORY.parent / "shared"
CORPUS = SHARED / "corpus"

needs_shared = pytest.mark.skipif(
    not CORPUS.is_dir(), reason="the public corpus is not beside this checkout"
)

EMPTY_PROJECT = {
    "dbt_project.yml": "name: shop\nprofile: shop\nversion: '1.0'\n",
    "profiles.yml": (
        "shop:\n  target: dev\n  outputs:\n    dev: {type: duckdb, path: warehouse.duckdb}\n"
    ),
    ".gitignore": "target/\nlogs/\n*.duckdb\n.user.yml\n",
}
_BUILD_OUTPUT = ("target", "logs", "*.duckdb", ".user.yml")


def write_files(root, files):
    for name, text in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
    return root


def opened(root, tree=None, settings=None):
    """The project in this folder, or with its files in another tree."""
    return Project(tree or Folder(root), Folder(root), given_settings=settings)


def make_project(root, files=None):
    return write_files(root, EMPTY_PROJECT | (files or {}))


def copy_sample(root):
    shutil.copytree(SAMPLE, root, ignore=shutil.ignore_patterns(*_BUILD_OUTPUT), dirs_exist_ok=True)
    return root


def snapshot(root):
    """Every file's bytes, to prove that a command changed nothing."""
    files = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def dcg(root, *arguments, expect=0):
    """Run the command line in `root`, and require that exit code unless `expect` is None."""
    before = Path.cwd()
    os.chdir(root)
    try:
        result = CliRunner().invoke(cli, [str(a) for a in arguments], catch_exceptions=False)
    finally:
        os.chdir(before)
    assert expect in (None, result.exit_code), f"exit {result.exit_code}\n{result.output}"
    return result


def dbt(root, *arguments, expect=0, executable="dbt"):
    command = [str(executable), "--no-use-colors", *arguments]
    # When dbt sees this variable it turns harmless faults in its own logging into crashes.
    environment = {key: value for key, value in os.environ.items() if key != "PYTEST_CURRENT_TEST"}
    result = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    assert expect in (None, result.returncode), result.stdout[-6000:] + result.stderr[-2000:]
    return result


def artifact(root, name):
    return json.loads((root / "target" / f"{name}.json").read_text("utf-8"))


def query(root, sql, database="warehouse.duckdb"):
    import duckdb

    with duckdb.connect(str(root / database)) as connection:
        return connection.execute(sql).fetchall()


def git(root, *arguments):
    result = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def commit_all(root, message="Change"):
    """Commit everything, in a new repository on `main` if `root` is not one yet."""
    if not (root / ".git").exists():
        git(root, "init", "--quiet", "--initial-branch=main")
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--allow-empty", "--message", message)
