"""A thousand contracts beside the time that it takes just to load them, and ten thousand."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.harness import DCG, PYTHON, Command, Row, measure, scales

LOAD = """
import pathlib, yaml
for file in pathlib.Path("contracts").iterdir():
    yaml.load(file.read_bytes(), yaml.CSafeLoader)
"""


def _first_and_again(root: Path) -> tuple[Command, Command]:
    again = Command([DCG, "generate", "--no-proof"], root)
    return Command(again.arguments, root, prepare=partial(inputs.reset, root)), again


def rows(scratch: Path) -> Iterator[Row]:
    root = inputs.project(scratch / "thousand", 1_000)
    load = Command([PYTHON, "-c", LOAD], root)
    forget = partial(shutil.rmtree, os.environ["DCG_CACHE_DIR"], ignore_errors=True)
    check = Command([DCG, "generate", "--check"], root, prepare=forget)
    first, again, checking, loading = measure(*_first_and_again(root), check, load, runs=3)
    beside = "loading them with libyaml"
    yield Row("`generate`, 1,000 contracts", first, beside, loading)
    yield Row("the same with nothing changed", again, beside, loading)
    yield Row("`generate --check` of them, no cache", checking, beside, loading)

    root = inputs.project(scratch / "ten_thousand", 10_000)
    large_first, large_again = measure(*_first_and_again(root), runs=1)
    yield scales("`generate`, 10,000 contracts", large_first, first)
    yield scales("the same with nothing changed", large_again, again)
