"""Who last wrote each file under some folders, and when, with one run of git."""

import os
import posixpath
from collections.abc import Iterable
from datetime import date

from dbt_contracts_gen.system.git import Commit, Repository


def last_commits(repository: Repository, folders: Iterable[str]) -> dict[str, Commit]:
    """By path from the project. A file that differs from its last commit is left out."""
    if repository.commit_of("HEAD") is None:
        return {}
    paths = [posixpath.normpath(repository.prefix + folder) for folder in folders]
    options = "--no-show-signature", "--no-renames", "--name-only", "-z"
    form = "--format=%x00%x00%H%n%as%n%an <%ae>%n%s"
    found: dict[str, Commit] = {}
    log = repository.run("log", *options, form, "HEAD", "--", *paths)
    for record in filter(None, (part.strip(b"\0") for part in log.split(b"\0\0"))):
        header, *names = record.split(b"\0")
        sha, day, author, subject = header.decode(errors="replace").split("\n", 3)
        for name in names:
            file = os.fsdecode(name.lstrip(b"\n")).removeprefix(repository.prefix)
            found.setdefault(file, Commit(sha, date.fromisoformat(day), author, subject))
    edited = set(repository.changed_files("HEAD"))
    return {file: commit for file, commit in found.items() if file not in edited}
