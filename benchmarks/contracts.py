"""Starting up, and one contract or fifty beside datacontract-cli."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.harness import DCG, PEER, PYTHON, Command, Row, measure, scales

FILE = "contracts/model_00000.odcs.yaml"


def _one_contract(root: Path, columns: int) -> dict[str, tuple[Command, Command]]:
    inputs.project(root, 1, columns)
    (root / "next.yaml").write_text(inputs.contract("model_00000", columns=columns - 1))
    return {
        "generate": (
            Command(
                [DCG, "generate", "--no-proof", FILE], root, prepare=partial(inputs.reset, root)
            ),
            Command([PEER, "export", "dbt-models", FILE], root),
        ),
        "lint": (Command([DCG, "lint", FILE], root), Command([PEER, "lint", FILE], root)),
        "diff": (
            Command([DCG, "diff", FILE, "next.yaml"], root, exit_code=1),
            Command([PEER, "breaking", FILE, "next.yaml"], root, exit_code=1),
        ),
    }


def rows(scratch: Path) -> Iterator[Row]:
    bare = Command([PYTHON, "-c", "pass"], scratch)
    ours, theirs = measure(Command([DCG, "--help"], scratch), bare, runs=21)
    yield Row("`--help`", ours, "`python -c pass`", theirs)

    wide = _one_contract(scratch / "wide", 10 * inputs.COLUMNS)
    for name, (own, peer) in _one_contract(scratch / "one", inputs.COLUMNS).items():
        ours, theirs, large = measure(own, peer, wide[name][0], runs=9)
        beside = (
            f"`datacontract {' '.join(str(a) for a in peer.arguments[1:] if '.' not in str(a))}`"
        )
        yield Row(f"`{name}`, one contract", ours, beside, theirs)
        yield scales(f"`{name}`, one contract of 300 columns", large, ours)

    root = inputs.project(scratch / "fifty", 50)
    fresh = partial(inputs.reset, root)
    [ours] = measure(Command([DCG, "generate", "--no-proof"], root, prepare=fresh), runs=9)
    [theirs] = measure(Command([PEER, "dbt", "sync"], root, prepare=fresh), runs=1)
    yield Row("`generate`, 50 contracts", ours, "`datacontract dbt sync`", theirs)
