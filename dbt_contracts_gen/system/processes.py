"""Other programs: git, dbt and datacontract-cli."""

import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct


class Finished(Struct, frozen=True):
    exit_code: int
    output: bytes
    errors: bytes


def run(
    command: Sequence[str],
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    *,
    feed: bytes = b"",
    timeout: float | None = None,
) -> Finished:
    """Raises `OSError` if the program cannot start, or outlasts `timeout`."""
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, input=feed, capture_output=True, timeout=timeout
        )
    except subprocess.TimeoutExpired as error:
        raise TimeoutError(str(error)) from None
    return Finished(done.returncode, done.stdout, done.stderr)


@contextmanager
def started(
    command: Sequence[str], folder: Path, environment: Mapping[str, str], log: Path
) -> Iterator[Callable[[], int | None]]:
    """Yields a function that gives the exit code once there is one. The block's end kills it."""
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        yield process.poll
    finally:
        process.kill()
        process.wait()
