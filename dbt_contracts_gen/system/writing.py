"""Write a set of changes to disk: all of them, or none."""

import os
import signal
import stat
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from msgspec import Struct

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.system.files import Folder
from dbt_contracts_gen.system.pending import FileChange

LOCK_WAIT_SECONDS = 120.0
# Neither dbt nor we read a file with these endings, so one left by a power cut does no harm.
_NEW, _OLD = ".dcg-new", ".dcg-old"


class _Step(Struct):
    change: FileChange
    target: Path
    done: bool = False

    def beside(self, ending: str) -> Path:
        return self.target.with_name(f".{self.target.name[:200]}{ending}")


def apply_changes(tree: Folder, changes: Sequence[FileChange]) -> None:
    """Stage every file beside its place, then rename them in. Any failure undoes it all."""
    steps = [_Step(change, _target(tree, change)) for change in changes]
    # New content lands before anything goes, so that even a power cut loses no text.
    steps.sort(key=lambda step: step.change.after is None)
    made_folders: list[Path] = []
    step = None
    with _termination_as_interrupt():
        try:
            for step in steps:
                _stage(tree, step, made_folders)
            for step in steps:
                _refuse_if_edited(tree, step.change)
            with _uninterrupted():
                for step in steps:
                    _commit(step)
        except BaseException as error:
            with _uninterrupted():
                _roll_back(steps, made_folders)
            if isinstance(error, OSError) and step:
                fix = "check the permissions and the free space; no file was changed"
                at = Location(step.change.path)
                raise DcgError(f"cannot write it: {error.strerror}", fix, at) from None
            raise
    with _uninterrupted():
        _tidy(tree, steps)


def _target(tree: Folder, change: FileChange) -> Path:
    at = Location(change.path)
    place = tree.root / change.path
    # Writing goes through a link and keeps it. Deleting removes the link and not its file.
    touched = os.path.realpath(place if change.after is not None else place.parent)
    steps = os.path.relpath(touched, tree.root).lower().split(os.sep)
    if ".git" in steps or (steps[0] == ".." and not tree.holds(touched)):
        fix = "keep the file, and any link on the way to it, inside the project"
        raise DcgError("this path leads outside the project", fix, at)
    if place.is_dir():
        raise DcgError("a folder is in the way of this file", "move it, or rename the model", at)
    return Path(touched) if change.after is not None else place


def _stage(tree: Folder, step: _Step, made_folders: list[Path]) -> None:
    change = step.change
    if change.after is None:
        return
    missing = list(takewhile(lambda folder: not folder.exists(), step.target.parents))
    for folder in reversed(missing):
        folder.mkdir()
        made_folders.append(folder)
    _write_new(step.beside(_NEW), change.after, durable=change.before is not None)
    model = step.target if change.before is not None else tree.root / (change.moved_from or "")
    if model.is_file():
        os.chmod(step.beside(_NEW), stat.S_IMODE(model.stat().st_mode))
    if change.before is not None:
        step.beside(_OLD).unlink(missing_ok=True)
        try:
            os.link(step.target, step.beside(_OLD))
        except OSError:  # a file system with no hard links
            _write_new(step.beside(_OLD), change.before, durable=False)
            os.chmod(step.beside(_OLD), stat.S_IMODE(step.target.stat().st_mode))


def _write_new(path: Path, content: bytes, *, durable: bool) -> None:
    path.unlink(missing_ok=True)
    with open(path, "xb") as file:
        file.write(content)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def _refuse_if_edited(tree: Folder, change: FileChange) -> None:
    if tree.read(change.path) != change.before:
        fix = "run the command again; no file was changed"
        raise DcgError("the file changed while dcg was running", fix, Location(change.path))


def _commit(step: _Step) -> None:
    if step.change.after is None:
        os.replace(step.target, step.beside(_OLD))
    else:
        os.replace(step.beside(_NEW), step.target)
    step.done = True


def _roll_back(steps: list[_Step], made_folders: list[Path]) -> None:
    for step in reversed(steps):
        with suppress(OSError):
            if step.done and step.change.before is None:
                step.target.unlink()
            elif step.done:
                os.replace(step.beside(_OLD), step.target)
            step.beside(_NEW).unlink(missing_ok=True)
            step.beside(_OLD).unlink(missing_ok=True)
    for folder in reversed(made_folders):
        with suppress(OSError):
            folder.rmdir()


def _tidy(tree: Folder, steps: list[_Step]) -> None:
    for step in steps:
        with suppress(OSError):
            if step.change.before is not None:
                step.beside(_OLD).unlink()
            if step.change.after is None and step.target.parent != tree.root:
                step.target.parent.rmdir()  # only if that left it empty


@contextmanager
def _handling(numbers: Sequence[int], handler: object) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = [signal.signal(number, handler) for number in numbers]  # type: ignore[arg-type]
    try:
        yield
    finally:
        for number, earlier in zip(numbers, previous, strict=True):
            signal.signal(number, earlier)


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    with _handling([signal.SIGTERM], signal.default_int_handler):
        yield


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends."""
    received: list[int] = []
    with _handling([signal.SIGINT, signal.SIGTERM], lambda number, _: received.append(number)):
        yield
    if received:
        raise KeyboardInterrupt


@contextmanager
def project_lock(root: Path, wait_seconds: float = LOCK_WAIT_SECONDS) -> Iterator[None]:
    """Hold from the first read to the last write. The system frees it if we are killed."""
    descriptor = _open_lock(root)
    try:
        deadline = time.monotonic() + wait_seconds
        while not _try_lock(descriptor):
            if time.monotonic() >= deadline:
                raise DcgError("another dcg is writing to this project", "wait for it to end")
            time.sleep(0.05)
        yield
    finally:
        os.close(descriptor)


if sys.platform == "win32":

    def _open_lock(root: Path) -> int:
        from hashlib import sha256
        from tempfile import gettempdir

        name = f"dcg-{sha256(os.fsencode(root.resolve())).hexdigest()[:16]}.lock"
        return os.open(Path(gettempdir(), name), os.O_RDWR | os.O_CREAT)

    def _try_lock(descriptor: int) -> bool:
        import msvcrt

        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError:
            return False
        return True

else:

    def _open_lock(root: Path) -> int:
        return os.open(root, os.O_RDONLY)  # the folder itself, so that no file is left behind

    def _try_lock(descriptor: int) -> bool:
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except OSError:  # no locks on this file system; `_refuse_if_edited` still guards the write
            return True
        return True
