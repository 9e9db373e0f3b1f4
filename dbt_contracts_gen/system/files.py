"""A tree of files to read, on disk or in a git commit, and their text."""

import os
import posixpath
import stat
from pathlib import Path
from typing import Protocol

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.system.text import decode

MAX_FILE_BYTES = 32 * 1024 * 1024


class FileTree(Protocol):
    """Paths are relative to the dbt project, with forward slashes."""

    def read(self, path: str) -> bytes | None:
        """The file's bytes, or None if there is no such file."""

    def files_under(self, path: str) -> list[str]:
        """Every file below a folder, sorted, or the path itself if it is a file."""

    def holds(self, path: str) -> bool:
        """Whether the path lies inside the repository, so that a contract may point at it."""


class Folder:
    """The files on disk."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        above = (self.root, *self.root.parents)
        self.repository = next((f for f in above if (f / ".git").exists()), None)
        self._boundary = self.repository or self.root

    def read(self, path: str) -> bytes | None:
        try:
            status = os.stat(file := os.path.join(self.root, path))
            if not stat.S_ISREG(status.st_mode):
                return None
            check_size(status.st_size, path)
            with open(file, "rb") as opened:
                return opened.read()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None
        except OSError as error:
            fix = "make the file readable"
            raise DcgError(f"cannot read it: {error.strerror}", fix, Location(path)) from None

    def files_under(self, path: str) -> list[str]:
        top = self.root / path
        if top.is_file():
            return [self.relative(top)]
        found: list[str] = []
        for folder, subfolders, names in os.walk(top, onerror=self._refuse_unreadable):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            prefix = f"{self.relative(Path(folder))}/".removeprefix("./")
            found += (prefix + name for name in names if not name.startswith("."))
        return sorted(found)

    def holds(self, path: str) -> bool:
        try:
            return (self.root / path).resolve().is_relative_to(self._boundary)
        except (OSError, RuntimeError, ValueError):
            return False

    def relative(self, path: Path) -> str:
        """A path from the command line as this tree names it."""
        absolute = Path(os.path.abspath(path))
        if not absolute.is_relative_to(self.root):
            absolute = absolute.resolve()
        if not absolute.is_relative_to(self._boundary):
            return absolute.as_posix()
        return Path(os.path.relpath(absolute, self.root)).as_posix()

    def _refuse_unreadable(self, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            at = Location(self.relative(Path(error.filename)))
            raise DcgError(f"cannot list it: {error.strerror}", "make the folder readable", at)


class EmptyFolder(Folder):
    """Stands in where a command has no project."""

    def __init__(self) -> None:
        super().__init__(Path(os.sep))

    def read(self, path: str) -> None:
        return None

    def files_under(self, path: str) -> list[str]:
        return []


def check_size(size: int, path: str) -> None:
    if size > MAX_FILE_BYTES:
        cause = f"the file is larger than {MAX_FILE_BYTES >> 20} MiB"
        raise DcgError(cause, "split it into several files", Location(path))


def read_text(tree: FileTree, path: str) -> str | None:
    data = tree.read(path)
    return None if data is None else decode(data, path)


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
