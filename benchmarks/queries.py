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
FORMULA = "parent.field_07", "parent.field_07 * 100 as field_07"
REFACTOR = "parent.field_07", "(parent.field_07) as field_07"
TOO_LONG = "parent.field_07", f"parent.field_07 {'+ 12345 ' * 200_000}as field_07"


def _parents(depth: int, index: int) -> tuple[int, int]:
    """Chains of models, each of which also joins one of a few small tables."""
    is_first = index < LOOKUPS or (index - LOOKUPS) % depth == 0
    return (0 if is_first else index - 1), (index % LOOKUPS if index >= LOOKUPS else 0)


def _edit(root: Path, index: int, old: str, new: str) -> None:
    subprocess.run(["git", "checkout", "--quiet", "."], cwd=root, check=True)
    (file,) = root.glob(f"models/*/model_{index:05}.sql")
    file.write_text(file.read_text().replace(old, new))


def _from_manifests(folder: Path, depth: int, edit: tuple[str, str] = FORMULA) -> Command:
    """With no dbt in it, all that grows with the depth is the reading of SQL."""
    root = project(folder, LOOKUPS + depth, partial(_parents, depth))
    parse = [DBT, "--quiet", "--no-send-anonymous-usage-stats", "parse", "--target-path"]
    subprocess.run([*parse, "base"], cwd=root, check=True)
    _edit(root, LOOKUPS, *edit)
    subprocess.run([*parse, "head"], cwd=root, check=True)
    return Command([DCG, "check", "--base-manifest=base", "--head-manifest=head"], root)


def rows(scratch: Path) -> Iterator[Row]:
    root, cache = project(scratch / "project", MODELS, partial(_parents, DEPTH)), scratch / "cache"
    quiet = {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DCG_CACHE_DIR": str(cache)}
    parse = Command([DBT, "parse", "--no-partial-parse"], root, environment=quiet)
    (cold,) = measure(parse, runs=1)
    forget = partial(shutil.rmtree, cache, ignore_errors=True)
    check = Command([DCG, "check", "--base", "main"], root, 0, forget, quiet)
    edits = {"a formula, 30 models reached": FORMULA, "a refactor of the same model": REFACTOR}
    for work, edit in edits.items():
        _edit(root, LOOKUPS, *edit)
        yield Row(f"`check --base`, {work}", *measure(check, runs=3), "one cold `dbt parse`", cold)
    _edit(root, 1, "\nfrom", "\nfrom (select 1) as one cross join")
    work = "`check --base`, the rows of a lookup, most models reached"
    yield Row(work, *measure(check, runs=1), "one cold `dbt parse`", cold)

    shallow = _from_manifests(scratch / "shallow", DEPTH)
    deep = _from_manifests(scratch / "deep", 10 * DEPTH)
    too_long = _from_manifests(scratch / "too_long", DEPTH, TOO_LONG)
    small, large, unread = measure(shallow, deep, too_long, runs=3)
    usual = "the same for a formula, 30 deep"
    yield Row("`check` from manifests, a formula, 300 models deep", large, usual, small)
    yield Row("`check` from manifests, a query of 1.6 MB, which is unread", unread, usual, small)
