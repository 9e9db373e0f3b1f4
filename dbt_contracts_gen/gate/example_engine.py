"""The process in which `check --examples` runs SQL. It reads a job, and prints the outcome.

The SQL is someone's pull request, so it gets no files, no network, no extensions and little memory.
"""

import sys
import time
from typing import Any

import duckdb
import msgspec

from dbt_contracts_gen.sql.examples.jobs import Job
from dbt_contracts_gen.sql.examples.search import EngineError, OutOfTime, search

SECONDS = 10
# DuckDB's own limit leaves out some of what a query can allocate.
_MOST_BYTES = 2 << 30
_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "memory_limit": "256MB",
    "temp_directory": "",
    "threads": 1,
    "lock_configuration": True,
}


def main() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
    job = msgspec.json.decode(sys.stdin.buffer.read(), type=Job)
    database, deadline = duckdb.connect(config=_SETTINGS), time.monotonic() + SECONDS

    def run(sql: str) -> list[tuple[Any, ...]]:
        if time.monotonic() > deadline:
            raise OutOfTime
        try:
            return database.execute(sql).fetchmany(100_000)
        except (duckdb.Error, MemoryError) as error:
            raise EngineError(str(error).partition("\n")[0][:200]) from None

    sys.stdout.buffer.write(msgspec.json.encode(search(job, run)))


if __name__ == "__main__":
    main()
