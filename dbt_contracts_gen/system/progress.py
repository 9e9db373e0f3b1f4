"""One line that shows long work on a terminal, and nothing anywhere else."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(task: str) -> Iterator[Callable[[], None]]:
    """Yields a function to call now and then while the work goes on."""
    if not sys.stderr.isatty() or os.environ.get("CI"):
        yield lambda: None
        return
    started = time.monotonic()

    def tick() -> None:
        print(
            f"\r{task} ... {time.monotonic() - started:.0f}s", end="", file=sys.stderr, flush=True
        )

    try:
        yield tick
    finally:
        print(f"\r{' ' * (len(task) + 12)}\r", end="", file=sys.stderr, flush=True)
