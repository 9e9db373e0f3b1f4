"""One commit of a large repository, of which only the files that are asked for are read."""

import os
from collections.abc import Iterable
from pathlib import Path

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system.files import check_size
from dbt_contracts_gen.system.git import LOG_FORMAT, Commit, commits_in, complaint, run_git


class Snapshot:
    """A `FileTree` that follows no link. A commit of None is an empty repository."""

    def __init__(self, git_folder: Path, commit: str | None) -> None:
        self.git_folder = git_folder
        self.commit = commit
        self._contents: dict[str, bytes | None] = {}

    def read(self, path: str) -> bytes | None:
        self.load([path])
        data = self._contents.get(path)
        check_size(len(data or b""), path)
        return data

    def files_under(self, *paths: str) -> list[str]:
        return self._listed("-r", "--", *paths) if paths else []

    def folders_in(self, path: str) -> list[str]:
        return [name.rpartition("/")[2] for name in self._listed("-d", "--", f"{path}/")]

    def holds(self, path: str) -> bool:
        return path.isprintable() and {"", ".", ".."}.isdisjoint(path.split("/"))

    def load(self, paths: Iterable[str]) -> None:
        """Fetch many files with one run of git, ahead of reading them."""
        wanted = [p for p in dict.fromkeys(paths) if p not in self._contents and self.holds(p)]
        if not (wanted and self.commit):
            return
        # A file that is not there and a commit that is not there get the same answer.
        names = [self.commit, *(f"{self.commit}:{path}" for path in wanted)]
        output = self.git("cat-file", "--batch", feed=os.fsencode("\n".join(names) + "\n"))
        position = 0
        for path in (None, *wanted):
            start = output.index(b"\n", position) + 1
            header, position = output[position:start].split(), start
            content = None
            if header[-1].isdigit():
                position += int(header[-1]) + 1
                content = output[start : position - 1] if header[1] == b"blob" else None
            elif path is None:
                raise self._damaged(f"it lacks the commit {self.commit}")
            if path:
                self._contents[path] = content

    def earlier(self, commit: str) -> "Snapshot | None":
        """That commit, if it is this one or lies in its history."""
        asked = ("merge-base", "--is-ancestor", "--", commit, self.commit or "")
        done = run_git(self.git_folder, f"--git-dir={self.git_folder}", *asked)
        return None if done.exit_code else Snapshot(self.git_folder, commit)

    def differs(self, other: "Snapshot", path: str) -> bool:
        return bool(self.git("diff-tree", "-r", self.commit or "", other.commit or "", "--", path))

    def last_commits(self, *paths: str) -> dict[str, Commit]:
        """Who last wrote each file below these paths."""
        if not (self.commit and paths):
            return {}
        log = self.git("log", "--no-renames", *LOG_FORMAT, self.commit, "--", *paths)
        return {file: commit for commit in reversed(commits_in(log)) for file in commit.files}

    def git(self, *arguments: str, feed: bytes = b"") -> bytes:
        done = run_git(self.git_folder, f"--git-dir={self.git_folder}", *arguments, feed=feed)
        if done.exit_code:
            raise self._damaged(complaint(done))
        return done.output

    def _listed(self, *options: str) -> list[str]:
        if self.commit is None:
            return []
        output = self.git("ls-tree", "-z", "--name-only", options[0], self.commit, *options[1:])
        return [os.fsdecode(name) for name in output.split(b"\0") if name]

    def _damaged(self, why: str) -> DcgError:
        fix = "if that folder is dcg's cached copy, delete it"
        return DcgError(f"git cannot use {self.git_folder}: {why}", fix)
