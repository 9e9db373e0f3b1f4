"""Another git repository, through a bare copy in the cache. Nothing of it is ever checked out."""

import os
import random
import re
import secrets
import shutil
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system.cache import cache_folder
from dbt_contracts_gen.system.git import complaint, run_git
from dbt_contracts_gen.system.git_snapshot import Snapshot
from dbt_contracts_gen.system.lock import project_lock
from dbt_contracts_gen.system.processes import Finished
from dbt_contracts_gen.system.text import readable

Files = Mapping[str, bytes | None]  # None removes the file
ANSWER_SECONDS, TRANSFER_SECONDS, RACE_SECONDS = 60.0, 600.0, 300.0
_MOST_REFUSALS = 4  # in a row while the branch stands still, so that they are no lost race
_TIP, _DRAFT = "refs/dcg/tip", "refs/dcg/draft"
# Git must not go on working in the copy once our lock on it is gone.
_IN_FOREGROUND = ("-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false")


class Unreachable(DcgError):
    """The repository did not answer, or did not let us in."""


class Remote:
    def __init__(self, url: str, branch: str | None, beside: Path) -> None:
        """A relative path is taken from `beside`."""
        is_path = not re.match(r"[^/\\]{2,}:", url)
        self.url = os.path.realpath(beside / os.path.expanduser(url)) if is_path else url
        self.shown = _without_password(url)
        self._branch = branch
        key = sha256(os.fsencode(f"{self.url}\0{branch}")).hexdigest()[:32]
        self._home = cache_folder().absolute() / "hubs" / key
        self._copy, self._stamp = self._home / "copy.git", self._home / "fetched"

    def fetched(self) -> Snapshot:
        """Its main branch, as it is now."""
        return self._fetch_main(self._heads())[1]

    def cached(self) -> tuple[Snapshot, float] | None:
        """As it was last fetched, and when that was."""
        if not (self._stamp.is_file() and self._copy.is_dir()):
            return None
        commit = readable(self._stamp.read_bytes()) or None
        return Snapshot(self._copy, commit), self._stamp.stat().st_mtime

    def commit(
        self, edit: Callable[[Snapshot], Files], message: str, author: str, branch: str | None
    ) -> Snapshot:
        """One commit, pushed without force. After a lost race, `edit` runs again on the winner's.

        `branch` is made from the main branch if it is not there.
        """
        deadline, refused_at = time.monotonic() + RACE_SECONDS, list[str | None]()
        while True:
            heads = self._heads()
            main, before = self._fetch_main(heads)
            if branch and branch != main and f"refs/heads/{branch}" in heads:
                before = Snapshot(self._copy, self._fetch(branch, _DRAFT))
            if not (files := edit(before)):
                return before
            commit = self._committed(before, files, message, author)
            target = f"{commit}:refs/heads/{branch or main}"
            pushed = self._over_network("push", "--quiet", "--", self.url, target)
            if not pushed.exit_code:
                if (branch or main) == main:
                    self._remember(commit)
                return Snapshot(self._copy, commit)
            refused_at.append(before.commit)
            if refused_at.count(before.commit) >= _MOST_REFUSALS or time.monotonic() > deadline:
                cause = f"{self.shown} refused the push: {_without_password(complaint(pushed))}"
                fix = "if its branch takes only reviewed changes, pass --branch to push to another"
                raise DcgError(cause, fix)
            time.sleep(random.uniform(0.02, 0.1 * min(len(refused_at) + 1, 10)))

    def _heads(self) -> dict[str, str]:
        """The commit of each branch. `HEAD` gives the name of the default one."""
        self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        asked = ("ls-remote", "--symref", "--", self.url, "HEAD", "refs/heads/*")
        lines = os.fsdecode(self._reached(*asked, seconds=ANSWER_SECONDS)).splitlines()
        pairs = (line.partition("\t") for line in lines)
        return {ref: to for to, _, ref in pairs if ref != "HEAD" or to.startswith("ref: ")}

    def _fetch_main(self, heads: Mapping[str, str]) -> tuple[str, Snapshot]:
        if not self._copy.is_dir():
            self._clone()
        main = self._main(heads)
        known, commit = self.cached(), heads.get(f"refs/heads/{main}")
        if commit and not (known and known[0].commit == commit):
            commit = self._fetch(main, _TIP)
        self._remember(commit)
        return main, Snapshot(self._copy, commit)

    def _main(self, heads: Mapping[str, str]) -> str:
        default = heads.get("HEAD", "").removeprefix("ref: refs/heads/")
        if not heads:  # only a clone is told which branch an empty repository expects
            expected = self._in_copy("symbolic-ref", "--short", "HEAD").strip()
            return self._branch or os.fsdecode(expected)
        for name in [self._branch] if self._branch else [default, "main", "master"]:
            if f"refs/heads/{name}" in heads:
                return name
        missing = f"branch `{self._branch}`" if self._branch else "default branch"
        raise DcgError(f"{self.shown} has no {missing}", "name its branch with `hub.branch`")

    def _clone(self) -> None:
        """Under another name first, so that a clone that was killed is never taken for a copy."""
        unfinished = self._home / "unfinished.git"
        with project_lock(self._home, TRANSFER_SECONDS):
            if self._copy.is_dir():
                return
            shutil.rmtree(unfinished, ignore_errors=True)
            self._stamp.unlink(missing_ok=True)
            options = ("--quiet", "--bare", "--no-local", "--single-branch", "--no-tags")
            self._reached("clone", *options, "--template=", "--", self.url, str(unfinished))
            unfinished.rename(self._copy)

    def _fetch(self, branch: str, ref: str) -> str:
        with project_lock(self._home, TRANSFER_SECONDS):
            self._free_refs()
            wanted = f"+refs/heads/{branch}:{ref}"
            self._reached(*_IN_FOREGROUND, "fetch", "--quiet", "--no-tags", "--", self.url, wanted)
            return self._in_copy("rev-parse", ref).decode().strip()

    def _free_refs(self) -> None:
        """We hold the only lock that counts, so these are from a git that was killed."""
        for file in (*self._copy.glob("*.lock"), *self._copy.glob("refs/**/*.lock")):
            file.unlink(missing_ok=True)

    def _remember(self, commit: str | None) -> None:
        draft = self._home / f"fetched.{secrets.token_hex(8)}"
        draft.write_bytes((commit or "").encode())
        with suppress(PermissionError):  # on Windows, while another run reads it
            draft.replace(self._stamp)

    def _committed(self, parent: Snapshot, files: Files, message: str, author: str) -> str:
        def data(content: bytes) -> bytes:
            return b"data %d\n%b\n" % (len(content), content)

        stream = [f"reset {_DRAFT}\ncommit {_DRAFT}\nmark :1\n".encode()]
        stream += [f"committer {author} {int(time.time())} +0000\n".encode(errors="replace")]
        stream += [data(message.encode(errors="replace"))]
        stream += [f"from {parent.commit}\n".encode()] if parent.commit else []
        for path, content in files.items():
            if content is None:
                stream.append(f"D {path}\n".encode())
            else:
                stream += [f"M 100644 inline {path}\n".encode(), data(content)]
        with project_lock(self._home, TRANSFER_SECONDS):
            self._free_refs()
            feed = b"".join([*stream, b"\nget-mark :1\n"])
            return self._in_copy("fast-import", "--quiet", "--force", feed=feed).decode().strip()

    def _in_copy(self, *arguments: str, feed: bytes = b"") -> bytes:
        return Snapshot(self._copy, None).git(*arguments, feed=feed)

    def _reached(self, *arguments: str, seconds: float = TRANSFER_SECONDS) -> bytes:
        done = self._over_network(*arguments, seconds=seconds)
        if done.exit_code:
            raise self._unreachable(_without_password(complaint(done)))
        return done.output

    def _over_network(self, *arguments: str, seconds: float = TRANSFER_SECONDS) -> Finished:
        inside = [] if arguments[0] in ("clone", "ls-remote") else [f"--git-dir={self._copy}"]
        try:
            return run_git(self._home, *inside, *arguments, timeout=seconds)
        except TimeoutError:
            raise self._unreachable(f"it did not answer in {seconds:.0f} seconds") from None

    def _unreachable(self, why: str) -> Unreachable:
        fix = f"check that `git ls-remote {self.shown}` works"
        return Unreachable(f"the hub at {self.shown} cannot be reached: {why.rstrip('.')}", fix)


def _without_password(text: str) -> str:
    return re.sub(r"(https?://|\w://(?=[^/\s@]*:))[^/\s]*@", r"\1", text)
