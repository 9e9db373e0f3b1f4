"""The user's git repository. Nothing here writes to it, not even to its index."""

import os
import posixpath
import tempfile
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path

from msgspec import Struct

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system.git_tree import CommitTree
from dbt_contracts_gen.system.processes import Finished, run
from dbt_contracts_gen.system.text import readable

# A pull request's target branch on GitHub, GitLab, Bitbucket, Azure, Jenkins and Buildkite.
_CI_BASES = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "CI_MERGE_REQUEST_DIFF_BASE_SHA",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "CHANGE_TARGET",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
)
_CI_HEADS = ("GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME")
_TRUNKS = ("main", "master", "develop", "trunk")
USUAL_BASES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
# A hook runs with these set for the repository's top, which may not be where we are.
_SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
LOG_FORMAT = (
    "--no-show-signature",
    "--name-status",
    "-z",
    "--format=%x01%H%n%cs%n%as%n%an%n%ae%n%s",
)
_UNSHALLOW = (
    "fetch the history: `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, "
    "or `fetch-depth: 0` on GitHub, or `GIT_DEPTH: 0` on GitLab"
)


class Base(Struct, frozen=True):
    ref: str
    commit: str  # where the branch left it
    tip: str  # where it is now


class Commit(Struct, frozen=True):
    sha: str
    day: date  # on which it was committed
    authored: date
    author: str
    email: str
    subject: str
    files: Mapping[str, str]  # git's letter for what it did to each, by path from the project


def ci_bases() -> list[str]:
    names = (os.environ.get(variable, "") for variable in _CI_BASES)
    return [name.removeprefix("refs/heads/") for name in names if name]


def ci_head() -> str | None:
    """The branch of a pull request, which CI checks out without its name."""
    return next(filter(None, map(os.environ.get, _CI_HEADS)), None)


class Repository(Struct, frozen=True):
    top: Path
    prefix: str  # the project's folder, such as "analytics/", or ""

    @classmethod
    def find(cls, project_root: Path) -> "Repository":
        done = run_git(project_root, "rev-parse", "--show-toplevel", "--show-prefix")
        if done.exit_code:
            cause = f"git cannot use {project_root}: {complaint(done)}"
            raise DcgError(cause, "run this in a git checkout of the project")
        top, prefix = os.fsdecode(done.output).split("\n")[:2]
        return cls(Path(top).resolve(), prefix)

    def run(self, *arguments: str, feed: bytes = b"") -> bytes:
        done = run_git(self.top, *arguments, feed=feed)
        if done.exit_code:
            cause = f"`git {arguments[0]}` failed: {complaint(done)}"
            raise DcgError(cause, "check the repository with `git status` and `git fsck`")
        return done.output

    def _answer(self, *arguments: str) -> str | None:
        done = run_git(self.top, *arguments)
        return None if done.exit_code else os.fsdecode(done.output).strip()

    def commit_of(self, ref: str) -> str | None:
        if ref.startswith("-") or "\0" in ref:
            return None
        return self._answer("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")

    def resolve(self, ref: str) -> str:
        return self._first_of([ref, f"origin/{ref}"], ref)[1]

    def _first_of(self, refs: Iterable[str], wanted: str | None) -> tuple[str, str]:
        for ref in refs:
            if commit := self.commit_of(ref):
                return ref, commit
        cause = f"git has no branch or commit `{wanted}`" if wanted else "no base branch was found"
        fix = "fetch it, or name another with --base" if wanted else "name one with --base"
        raise DcgError(cause, _UNSHALLOW if self.is_shallow() else fix)

    def merge_base(self, ref: str | None) -> Base:
        """Given no ref: the branch that CI names, else the repository's main one."""
        if ref is not None:
            name, tip = self._first_of([ref, f"origin/{ref}"], ref)
        elif targets := ci_bases():
            spellings = (f"{remote}{target}" for target in targets for remote in ("origin/", ""))
            name, tip = self._first_of(spellings, targets[0])
        else:
            # A clone of a checkout has that checkout's branch as its default.
            default = self._answer("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
            is_own = self._is_own_branch(default or "")
            name, tip = self._first_of(USUAL_BASES[is_own:], None)
        # During a merge the working tree holds the other side's commits too.
        heads = ["HEAD", *filter(None, [self.commit_of("MERGE_HEAD")])]
        if commit := self._answer("merge-base", tip, *heads):
            return Base(name, commit, tip)
        if self.is_shallow():
            raise DcgError(f"this shallow clone does not reach back to `{name}`", _UNSHALLOW)
        raise DcgError(f"`{name}` shares no history with HEAD", "name another branch with --base")

    def _is_own_branch(self, ref: str) -> bool:
        """Whether it names the branch that is checked out, which has left a main branch."""
        own = self._answer("symbolic-ref", "--quiet", "--short", "HEAD") or ci_head()
        if not own or ref.removeprefix("origin/") != own or own in _TRUNKS:
            return False
        mains = filter(None, map(self.commit_of, USUAL_BASES[1:]))
        return any(
            self._answer("merge-base", main, "HEAD") != self.commit_of("HEAD") for main in mains
        )

    def refuse_own_branch(self, ref: str) -> None:
        """For a comparison that found no difference at all."""
        if self._is_own_branch(ref):
            cause = f"`{ref}` is the branch under review, so there is nothing to compare"
            raise DcgError(cause, "pass the branch that it will be merged into with --base")

    def files_between(self, old: str, new: str) -> list[str]:
        return self._named(self.run("diff-tree", "-r", "-z", "--name-only", old, new).split(b"\0"))

    def merged(self, ours: bytes, base: bytes, theirs: bytes) -> bytes | None:
        """One file after a merge. None if the two edits conflict."""
        with tempfile.TemporaryDirectory(prefix="dcg-merge-") as folder:
            files = [Path(folder, str(number)) for number in range(3)]
            for file, data in zip(files, (ours, base, theirs), strict=True):
                file.write_bytes(data)
            done = run_git(self.top, "merge-file", "--stdout", *map(str, files))
        return None if done.exit_code else done.output

    def git_folder(self) -> Path:
        return Path(os.fsdecode(self.run("rev-parse", "--absolute-git-dir")).removesuffix("\n"))

    def is_shallow(self) -> bool:
        return self._answer("rev-parse", "--is-shallow-repository") == "true"

    def tree(self, commit: str, prefix: str | None = None) -> CommitTree:
        return CommitTree(self.run, commit, self.prefix if prefix is None else prefix)

    def changed_files(self, commit: str) -> list[str]:
        """At least those that differ in the working tree, named from the project's folder."""
        status = self.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        edited = self._named(line[3:] for line in status.split(b"\0"))
        return sorted({*self.files_between(commit, "HEAD"), *edited})

    def _named(self, names: Iterable[bytes]) -> list[str]:
        return [posixpath.relpath(f"/{os.fsdecode(n)}", f"/{self.prefix}") for n in names if n]

    def log(self, paths: Iterable[str], start: str, *options: str) -> list[Commit]:
        """The commits that touched these paths, newest first."""
        named = (posixpath.normpath(self.prefix + path) for path in paths)
        output = self.run("log", *options, *LOG_FORMAT, self.resolve(start), "--", *named)
        return commits_in(output, self.prefix)

    def history(self, paths: Iterable[str], start: str = "HEAD", *options: str) -> list[Commit]:
        """Only those on the branch's own line."""
        return self.log(paths, start, "--first-parent", "-m", *options)

    def last_commits(self, folders: Iterable[str]) -> dict[str, Commit]:
        """Who last wrote each file. One that differs from its last commit is left out."""
        if self.commit_of("HEAD") is None:
            return {}
        commits = reversed(self.log(folders, "HEAD", "--no-renames"))
        edited = set(self.changed_files("HEAD"))
        return {file: commit for commit in commits for file in commit.files if file not in edited}

    def is_merged(self, ref: str | None) -> bool:
        """Whether the base branch holds HEAD. With no usual base, a trunk's name has to do."""
        own = self._answer("symbolic-ref", "--quiet", "--short", "HEAD")
        if ref is None and own in _TRUNKS and not any(map(self.commit_of, USUAL_BASES)):
            return True
        return self.merge_base(ref).commit == self.commit_of("HEAD")

    def has_edited(self, paths: Iterable[str], since: str) -> bool:
        """True too if this clone lacks that commit."""
        start = self.commit_of(since)
        return not start or bool(self.log(paths, "HEAD", "-1", f"^{start}"))

    def first_commit(self) -> str | None:
        """It tells one repository from another, wherever they are hosted."""
        asked = ("rev-list", "--first-parent", "--max-parents=0", "HEAD")
        return None if self.is_shallow() else self._answer(*asked)

    def is_older(self, commit: str, committed_at: int) -> bool:
        """Whether HEAD comes before that commit, which this clone may not have."""
        head, other = self.commit_of("HEAD"), self.commit_of(commit)
        shared = other and self._answer("merge-base", other, "HEAD")
        if shared and shared in (head, other):
            return shared != other
        return self.committed_at() < committed_at

    def committed_at(self) -> int:
        return int(self.run("log", "-1", "--no-show-signature", "--format=%ct"))

    def user(self) -> str | None:
        ident = self._answer("-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
        return ident and ident[: ident.rindex(">") + 1]


def commits_in(log: bytes, prefix: str = "") -> list[Commit]:
    """From what `git log` prints with `LOG_FORMAT`."""
    return [_commit(record, prefix) for record in (b"\0" + log).split(b"\0\x01")[1:]]


def _commit(record: bytes, prefix: str) -> Commit:
    header, *rest = record.rstrip(b"\0").split(b"\0")
    sha, committed, authored, author, email, subject = readable(header).split("\n", 5)
    files, words = {}, (os.fsdecode(word) for word in rest)
    for status in map(str.strip, words):
        if status[0] in "RC":
            next(words)  # the name that it had before
        files[posixpath.relpath(f"/{next(words)}", f"/{prefix}")] = status[0]
    days = date.fromisoformat(committed), date.fromisoformat(authored)
    return Commit(sha, *days, author, email, subject, files)


def run_git(
    folder: Path, *arguments: str, feed: bytes = b"", timeout: float | None = None
) -> Finished:
    environment = {name: value for name, value in os.environ.items() if name not in _SET_FOR_HOOKS}
    environment.update(GIT_OPTIONAL_LOCKS="0", GIT_LITERAL_PATHSPECS="1", GIT_TERMINAL_PROMPT="0")
    try:
        return run(["git", *arguments], folder, environment, feed=feed, timeout=timeout)
    except FileNotFoundError:
        raise DcgError("git is not installed", "install it, and put it on the PATH") from None


def complaint(done: Finished) -> str:
    return " ".join(readable(done.errors).split()).removeprefix("fatal: ")
