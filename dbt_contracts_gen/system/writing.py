"""Write a set of changes to disk: all of them, or none."""

import json
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from hashlib import sha256
from itertools import takewhile
from pathlib import Path

from msgspec import Struct

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.system.files import FileTree, Folder
from dbt_contracts_gen.system.lock import project_lock
from dbt_contracts_gen.system.pending import FileChange, PendingTree
from dbt_contracts_gen.system.signals import termination_as_interrupt, uninterrupted

# Neither dbt nor we read a file with these endings, so one left by a power cut does no harm.
_NEW, _OLD = ".dcg-new", ".dcg-old"
# The list of files that a run is about to write. It gets the second name once all are staged.
_STAGING, _REPLACING = ".dcg-staging", ".dcg-replacing"


class _Step(Struct):
    change: FileChange
    target: Path
    done: bool = False

    def beside(self, ending: str) -> Path:
        return _beside(self.target, ending)


def _beside(target: Path, ending: str) -> Path:
    return target.with_name(f".{target.name[:200]}{ending}")


@contextmanager
def editing_folder(
    folder: Folder, *, dry_run: bool, tree: FileTree | None = None
) -> Iterator[PendingTree]:
    """What the block does to the pending tree is written when it ends, unless it raises.

    `tree` is the folder as the caller reads it, if that is not the folder itself.
    """
    with project_lock(folder.root) if folder.root.is_dir() else nullcontext():
        if not dry_run:
            _heal(folder)
        pending = PendingTree(tree or folder)
        yield pending
        if not dry_run:
            apply_changes(folder, pending.changes())


def apply_changes(tree: Folder, changes: Sequence[FileChange]) -> None:
    """Stage every file beside its place, then rename them in. Any failure undoes it all."""
    steps = [_Step(change, _target(tree, change)) for change in changes]
    # New content lands before anything goes, so that even a power cut loses no text.
    steps.sort(key=lambda step: step.change.after is None)
    made_folders: list[Path] = []
    step = None
    with termination_as_interrupt():
        try:
            _announce(tree, steps)
            for step in steps:
                _stage(tree, step, made_folders)
            for step in steps:
                _refuse_if_edited(tree, step.change)
            with uninterrupted():
                with suppress(FileNotFoundError):
                    os.replace(tree.root / _STAGING, tree.root / _REPLACING)
                for step in steps:
                    _commit(step)
        except BaseException as error:
            with uninterrupted():
                _forget(tree)
                _roll_back(steps, made_folders)
            if isinstance(error, OSError) and step:
                fix = "check the permissions and the free space; no file was changed"
                at = Location(step.change.path)
                raise DcgError(f"cannot write it: {error.strerror}", fix, at) from None
            raise
    with uninterrupted():
        _tidy(tree, steps)
        _forget(tree)


def _announce(tree: Folder, steps: list[_Step]) -> None:
    listed = [(s.change.path, _digest(s.change.before), s.change.after is None) for s in steps]
    with suppress(OSError):  # a project that is only now being made has nothing to lose
        if steps:
            _write_new(tree.root / _STAGING, json.dumps(listed).encode(), durable=False)


def _digest(content: bytes | None) -> str | None:
    return None if content is None else sha256(content).hexdigest()


def _forget(tree: Folder) -> None:
    for name in (_STAGING, _REPLACING):
        with suppress(OSError):
            (tree.root / name).unlink()


def _heal(tree: Folder) -> None:
    """Finish the work of a run that was killed, but replace no file that was edited since."""
    for name in (_STAGING, _REPLACING):
        with suppress(ValueError, TypeError):  # killed while it wrote the list
            for path, before, goes in json.loads(tree.read(name) or b"[]"):
                target = _target(tree, FileChange(path, None, None if goes else b""))
                is_due = name == _REPLACING and _digest(tree.read(path)) == before
                with suppress(FileNotFoundError):
                    if is_due:
                        target.unlink() if goes else os.replace(_beside(target, _NEW), target)
                for ending in (_NEW, _OLD):
                    _beside(target, ending).unlink(missing_ok=True)
    _forget(tree)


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
                for folder in takewhile(lambda above: above != tree.root, step.target.parents):
                    folder.rmdir()  # only if that left it empty
