"""The files of one commit, read without checking it out."""

import os
import posixpath
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice, takewhile

from dbt_contracts_gen.system.files import FileTree, check_size

_LINK = b"120000"
_MAX_LINKS = 20


class CommitTree:
    """A `FileTree`. Paths are relative to `prefix`, the project's folder in the repository."""

    def __init__(self, git: Callable[..., bytes], commit: str, prefix: str) -> None:
        self._git = git
        self.commit = commit
        self.prefix = prefix
        self._contents: dict[bytes, bytes] = {}

    @cached_property
    def _entries(self) -> dict[str, tuple[bytes, bytes]]:
        """The mode and the object id of each file."""
        entries = {}
        for line in self._git("ls-tree", "-r", "-z", self.commit).split(b"\0"):
            description, _, name = line.partition(b"\t")
            if b" blob " in description:
                mode, _, blob = description.split()
                entries[os.fsdecode(name)] = mode, blob
        return entries

    @cached_property
    def names(self) -> list[str]:
        """Every file, named from the repository's top."""
        return sorted(self._entries)

    def read(self, path: str) -> bytes | None:
        entry = self._entries.get(self._real(path))
        if entry is None:
            return None
        data = self._content(entry[1])
        check_size(len(data), path)
        return data

    def blob(self, path: str) -> bytes | None:
        """An id that changes whenever the file does."""
        entry = self._entries.get(self._real(path))
        return entry[1] if entry else None

    def files_under(self, path: str) -> list[str]:
        top = self._real(path)
        if top in self._entries:
            return [posixpath.normpath(path)]
        start = "" if top == "." else f"{top}/"
        later = islice(self.names, bisect_left(self.names, start), None)
        below = (name[len(start) :] for name in takewhile(lambda n: n.startswith(start), later))
        shown = f"{posixpath.normpath(path)}/".removeprefix("./")
        return [shown + name for name in below if "/." not in f"/{name}"]

    def holds(self, path: str) -> bool:
        return not f"{self._real(path)}/".startswith(("../", "/"))

    def load(self, paths: Iterable[str]) -> None:
        """Fetch many files with one run of git, ahead of reading them."""
        entries = (self._entries.get(self._real(path)) for path in paths)
        self._fetch(entry[1] for entry in entries if entry)

    def _real(self, path: str, links: int = 0) -> str:
        """From the repository's top, with links followed."""
        name = posixpath.normpath(posixpath.join(self.prefix, path) if not links else path)
        for link in self._links if links < _MAX_LINKS else ():
            if f"{name}/".startswith(f"{link}/"):
                target = os.fsdecode(self._content(self._entries[link][1]))
                pointed = posixpath.join(posixpath.dirname(link), target)
                return self._real(pointed + name[len(link) :], links + 1)
        return name

    @cached_property
    def _links(self) -> list[str]:
        return [name for name, (mode, _) in self._entries.items() if mode == _LINK]

    def _content(self, blob: bytes) -> bytes:
        self._fetch([blob])
        return self._contents[blob]

    def _fetch(self, blobs: Iterable[bytes]) -> None:
        wanted = [blob for blob in dict.fromkeys(blobs) if blob not in self._contents]
        output = (
            self._git("cat-file", "--batch", feed=b"\n".join(wanted) + b"\n") if wanted else b""
        )
        position = 0
        for blob in wanted:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            if not size.isdigit():
                self._git("cat-file", "blob", blob.decode())  # raises with git's own reason
            position = start + int(size) + 1
            self._contents[blob] = output[start : position - 1]


def preload(tree: FileTree, paths: Iterable[str]) -> None:
    """Spare a commit's tree one run of git for each of these files."""
    if isinstance(tree, CommitTree):
        tree.load(paths)
