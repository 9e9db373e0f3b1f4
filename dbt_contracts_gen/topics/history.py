"""The earlier versions of a topic's schema, which git holds in place of a registry."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from dbt_contracts_gen.contracts.reading import read_contract
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system.git import Repository


def earlier_schemas(root: Path, base: str | None, old: Contract) -> Iterator[tuple[str, Contract]]:
    """Every version on the base branch's own line, newest first, through renames."""
    repository = Repository.find(root)
    commit = repository.merge_base(base).tip
    if repository.is_shallow():
        cause = f"a shallow clone does not hold every earlier version of {old.file}"
        fix = "fetch the history (`git fetch --unshallow`), or choose a mode that is not transitive"
        raise DcgError(cause, fix)
    for sha, day, path in _revisions(repository, commit, old.file):
        try:
            version = read_contract(repository.tree(sha), path)
        except DcgError:
            continue  # no registry can have taken it
        yield f"the schema of {day} ({sha[:7]})", version


def _revisions(repository: Repository, commit: str, file: str) -> Iterator[tuple[str, str, str]]:
    options = "--first-parent", "-m", "--follow", "--name-status", "--no-show-signature", "-z"
    path = posixpath.normpath(repository.prefix + file)
    log = repository.run("log", *options, "--format=%x01%H %cs", commit, "--", path)
    for record in os.fsdecode(log).split("\x01")[1:]:
        header, status, *names = (part.strip("\n") for part in record.rstrip("\0").split("\0"))
        sha, day = header.split()
        yield sha, day, posixpath.relpath(f"/{names[-1]}", f"/{repository.prefix}")
        if status[0] in "AC":  # a copy starts a new topic
            return
