"""Remember what a run read and what it said, so that a run over the same files can repeat it."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system.cache import cache_folder
from dbt_contracts_gen.system.files import FileTree
from dbt_contracts_gen.system.pending import FileChange, PendingTree
from dbt_contracts_gen.system.templates import BUILT_IN


class WatchedTree:
    """A `FileTree` that keeps each answer that it gave, and gives the same one again."""

    def __init__(self, base: FileTree) -> None:
        self._base = base
        self.contents: dict[str, bytes | None] = {}
        self.listings: dict[str, list[str]] = {}
        self.held: dict[str, bool] = {}

    def read(self, path: str) -> bytes | None:
        if path not in self.contents:
            self.contents[path] = self._base.read(path)
        return self.contents[path]

    def files_under(self, path: str) -> list[str]:
        if path not in self.listings:
            self.listings[path] = self._base.files_under(path)
        return list(self.listings[path])

    def holds(self, path: str) -> bool:
        if path not in self.held:
            self.held[path] = self._base.holds(path)
        return self.held[path]


class LastRun:
    def __init__(self, *request: object) -> None:
        """`request` is everything that the result depends on, apart from the project's files."""
        name = sha256(repr(request).encode()).hexdigest()[:32]
        self._file = cache_folder() / "runs" / f"{name}.json"

    def recall(self, tree: FileTree) -> list[str] | None:
        try:
            run = json.loads(self._file.read_bytes())
            is_current = run["state"] == _state(tree, run["asked"], run["said"])
            return list(run["said"]) if is_current else None
        except (OSError, ValueError, LookupError, TypeError, DcgError):
            return None

    def remember(self, tree: WatchedTree, changes: Iterable[FileChange], said: list[str]) -> None:
        """`said` is what a run says once these changes are made."""
        after = PendingTree(tree)
        after.include(changes)
        asked = [list(tree.contents), list(tree.listings), list(tree.held)]
        run = {"asked": asked, "said": said, "state": _state(after, asked, said)}
        with suppress(OSError):
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file.write_text(json.dumps(run))  # a torn file does not match its state


def _state(tree: FileTree, asked: Any, said: Any) -> str:
    files, folders, places = asked
    listings = [tree.files_under(folder) for folder in folders]
    answers = (asked, said, listings, list(map(tree.holds, places)), _our_own_files())
    state = sha256(json.dumps(answers).encode())
    for path in files:
        content = tree.read(path)
        state.update(b"-" if content is None else b"%d:%b" % (len(content), content))
    return state.hexdigest()


def _our_own_files() -> list[tuple[str, int, int]]:
    """So that an upgrade, or an edit to a checkout, starts afresh."""
    found = []
    for top in (Path(__file__).parent.parent, BUILT_IN):
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = [name for name in subfolders if name != "__pycache__"]
            for name in names:
                status = os.stat(os.path.join(folder, name))
                found.append((name, status.st_size, status.st_mtime_ns))
    return sorted(found)
