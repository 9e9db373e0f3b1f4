"""Health and the catalog for 2,000 contracts with a month of daily runs, and for 200."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import DCG, Command, Row, measure, run_once, scales
from tests.support.large_catalog import make_large_project


def rows(scratch: Path) -> Iterator[Row]:
    roots = [make_large_project(scratch / str(size), size, days=30) for size in (2_000, 200)]
    for root in roots:
        run_once(Command([DCG, "generate", "--no-proof"], root))
        run_once(Command([DCG, "health", *(root / "runs").iterdir()], root, exit_code=1))
    health = (Command([DCG, "health"], root, exit_code=1) for root in roots)
    yield scales("`health`, 2,000 contracts and 30 runs", *measure(*health, runs=1))
    catalog = (Command([DCG, "catalog"], root) for root in roots)
    yield scales("`catalog` of the same", *measure(*catalog, runs=1))
