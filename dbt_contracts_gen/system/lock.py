"""One writer at a time in a folder."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dbt_contracts_gen.model.errors import DcgError

LOCK_WAIT_SECONDS = 120.0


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
    import msvcrt
    from hashlib import sha256
    from tempfile import gettempdir

    def _open_lock(root: Path) -> int:
        name = f"dcg-{sha256(os.fsencode(root.resolve())).hexdigest()[:16]}.lock"
        return os.open(Path(gettempdir(), name), os.O_RDWR | os.O_CREAT)

    def _try_lock(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError:
            return False
        return True

else:
    import fcntl

    def _open_lock(root: Path) -> int:
        return os.open(root, os.O_RDONLY)  # the folder itself, so that no file is left behind

    def _try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except OSError:
            # This file system has no locks. A write still refuses a file that has changed.
            return True
        return True
