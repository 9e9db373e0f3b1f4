"""Run the benchmarks: `make benchmark`, or `python -m benchmarks [GROUP...]` for some of them."""

import os
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import HEADER

# Each is a module here whose `rows(scratch)` yields the table's rows.
GROUPS = (
    "contracts",
    "many_contracts",
    "gate",
    "slices",
    "queries",
    "diffs",
    "audit",
    "health",
    "verify",
    "records",
    "hub",
)


def main() -> None:
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}\n")
    print(HEADER)
    for group in sys.argv[1:] or GROUPS:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["DCG_CACHE_DIR"] = os.path.join(scratch, "cache")
            for row in import_module(f"benchmarks.{group}").rows(Path(scratch)):
                print(row.markdown(), flush=True)


main()
