"""`dcg diff` where everything has changed, so that any pair-by-pair work shows."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml

from benchmarks.harness import DCG, Command, Row, measure, scales

Table = Callable[[int, int], dict[str, Any]]  # by its size, and 0 or 1 for the side


def _limits(size: int, side: int) -> dict[str, Any]:
    return {"fields": {f"c{n}": {"type": "integer", "minimum": 1 - side} for n in range(size)}}


def _names(size: int, side: int) -> dict[str, Any]:
    return {"fields": {f"{'cd'[side]}{n}": {"type": "integer"} for n in range(size)}}


def _rule(word: str) -> Table:
    def table(size: int, side: int) -> dict[str, Any]:
        text = f" {word} ".join(f"c0 + {n} > c1 * {2 + side}" for n in range(size))
        return _names(2, 0) | {"config": {"dbt": {"rules": [{"expression": text}]}}}

    return table


def _diff(folder: Path, table: Table, size: int) -> Command:
    folder.mkdir(parents=True)
    for side in (0, 1):
        info = {"title": "Wide", "version": "1.0.0"}
        contract = {"dataContractSpecification": "1.2.1", "id": "wide", "info": info}
        models = {"models": {"wide": table(size, side)}}
        (folder / f"{side}.yaml").write_text(yaml.dump(contract | models, width=10**9))
    return Command([DCG, "diff", "0.yaml", "1.yaml"], folder, 1)


def rows(scratch: Path) -> Iterator[Row]:
    cases = {
        "3,000 columns with another limit": (_limits, 3_000),
        "3,000 columns with another name": (_names, 3_000),
        "a rule of 1,200 terms joined by `and`": (_rule("and"), 1_200),
        "a rule of 1,200 terms joined by `or`": (_rule("or"), 1_200),
    }
    for number, (work, (table, size)) in enumerate(cases.items()):
        both = (_diff(scratch / f"{number}_{n}", table, n) for n in (size, size // 10))
        yield scales(f"`diff`, {work}", *measure(*both, runs=3))
