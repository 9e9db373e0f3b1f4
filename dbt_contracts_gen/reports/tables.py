"""Tables for a terminal and for Markdown."""

import sys
from collections.abc import Sequence

from dbt_contracts_gen.reports.escaping import markdown_text, one_line


def aligned(rows: Sequence[Sequence[str]], widest: int = sys.maxsize) -> list[str]:
    """A cell longer than `widest` pushes the rest of its own row along, and no other."""
    cells = [[*map(one_line, row)] for row in rows]
    widths = [min(max(map(len, column)), widest) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def markdown_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = (headings, ["---"] * len(headings), *([*map(markdown_text, row)] for row in rows))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
