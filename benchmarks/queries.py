"""`dcg check` on one edit to SQL in 2,000 contracted models that stand 30 deep."""

import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.gate import project
from benchmarks.harness import DBT, DCG, Command, Row, measure

MODELS, DEPTH = 2_000, 30
LOOKUPS = 20


def _parents(depth: int, index: int) -> tuple[int, int]:
    """Chains of models, each of which also joins one of a few small tables."""
    is_first = index < LOOKUPS or (index - LOOKUPS) % depth == 0
    return (0 if is_first else index - 1), (index % LOOKUPS if index >= LOOKUPS else 0)


def _edit(root: Path, index: int, old: str, new: str) -> None:
    subprocess.run(["git", "checkout", "--quiet", "."], cwd=root, check=True)
    (file,) = root.glob(f"models/*/model_{index:05}.sql")
    file.write_text(file.read_text().replace(old, new))


def _from_manifests(scratch: Path, depth: int, edited: int) -> Command:
    """With no dbt in it, all that grows with the depth is the reading of SQL."""
    root = project(scratch / f"chain_{depth}", LOOKUPS + depth, partial(_parents, depth))
    parse = [DBT, "--quiet", "--no-send-anonymous-usage-stats", "parse", "--target-path"]
    subprocess.run([*parse, "../base"], cwd=root, check=True)
    _edit(root, edited, "parent.field_07", "parent.field_07 * 100 as field_07")
    subprocess.run([*parse, "../head"], cwd=root, check=True)
    for side in ("base", "head"):
        (scratch / side).rename(root / side)
    return Command([DCG, "check", "--base-manifest=base", "--head-manifest=head"], root)


def rows(scratch: Path) -> Iterator[Row]:
    root, cache = project(scratch / "project", MODELS, partial(_parents, DEPTH)), scratch / "cache"
    quiet = {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DCG_CACHE_DIR": str(cache)}
    parse = Command([DBT, "parse", "--no-partial-parse"], root, environment=quiet)
    (cold,) = measure(parse, runs=1)
    forget = partial(shutil.rmtree, cache, ignore_errors=True)
    check = Command([DCG, "check", "--base", "main"], root, 0, forget, quiet)
    edits = {
        "a formula, 30 models reached": ("parent.field_07", "parent.field_07 * 100 as field_07"),
        "a refactor of the same model": ("parent.field_07", "(parent.field_07) as field_07"),
    }
    for work, edit in edits.items():
        _edit(root, LOOKUPS, *edit)
        yield Row(f"`check --base`, {work}", *measure(check, runs=3), "one cold `dbt parse`", cold)
    _edit(root, 1, "\nfrom", "\nfrom (select 1) as one cross join")
    work = "`check --base`, the rows of a lookup, most models reached"
    yield Row(work, *measure(check, runs=1), "one cold `dbt parse`", cold)

    shallow, deep = (_from_manifests(scratch, depth, LOOKUPS) for depth in (DEPTH, 10 * DEPTH))
    large, small = measure(deep, shallow, runs=3)
    yield Row("`check` from manifests, 300 models deep", large, "30 models deep", small)
