"""Ctrl-C and a cancelled CI job, which must leave nothing half done."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

# Windows has no signal for a closed terminal.
_ENDINGS = [signal.SIGTERM, *([signal.SIGHUP] if hasattr(signal, "SIGHUP") else [])]


@contextmanager
def _handling(numbers: Sequence[int], handler: object) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = [n for n in numbers if signal.getsignal(n) is not signal.SIG_IGN]  # as under nohup
    previous = [signal.signal(number, handler) for number in numbers]  # type: ignore[arg-type]
    try:
        yield
    finally:
        for number, earlier in zip(numbers, previous, strict=True):
            signal.signal(number, earlier)


@contextmanager
def termination_as_interrupt() -> Iterator[None]:
    with _handling(_ENDINGS, signal.default_int_handler):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends."""
    received: list[int] = []
    with _handling([signal.SIGINT, *_ENDINGS], lambda number, _: received.append(number)):
        yield
    if received:
        raise KeyboardInterrupt
