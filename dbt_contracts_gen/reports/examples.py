"""An example as a sentence: these input rows, and what each branch makes of them."""

from collections.abc import Iterable
from typing import Any

from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.sql.examples.jobs import Cell, Example, Rows, literal

_MOST_ROWS = 6
_ANY = "any values"


def example_sentence(example: Example, model: str) -> str:
    filled = [table for table in example.inputs if table.rows]
    is_short = sum(len(table.rows) for table in filled) <= _MOST_ROWS
    given = [_input(table, is_short=is_short) for table in filled]
    if 0 < len(empty := [table.table for table in example.inputs if not table.rows]) <= 3:
        given.append(f"no rows in {' or '.join(empty)}")
    start = f"for {', and '.join(given)}, " if given else ""
    if example.breaks:
        return f"{start}{model} no longer keeps the promise that {example.breaks}"
    return start + _difference(example, model)


def example_json(example: Example) -> dict[str, Any]:
    return {
        "inputs": {table.table: table.rows for table in example.inputs},
        "before": example.before,
        "after": example.after,
        "breaks": example.breaks,
    }


def _input(table: Rows, *, is_short: bool) -> str:
    cells = [_cells(row, names) for row, names in zip(table.rows, table.telling, strict=True)]
    if not (is_short and any(cells)):
        return f"{counted(len(table.rows), 'row')} in {table.table}"
    if len(cells) == 1:
        return f"{cells[0]} in {table.table}"
    return f"the rows {' and '.join(f'({row or _ANY})' for row in cells)} in {table.table}"


def _difference(example: Example, model: str) -> str:
    before, after, column = example.before, example.after, example.column
    if column:
        old = before[0]
        # Of the rows that are new, the one that is most like it.
        others = (row for row in after if row[column] != old[column])
        new = max(others, key=lambda row: sum(row[n] == old[n] for n in row), default=after[0])
        return f"{column} was {literal(old[column])} and is now {literal(new[column])}"
    was, now = example.counts
    if was != now:
        return f"{model} had {counted(was, 'row')} and now has {now}"
    names = [name for name in before[0] if before[0][name] != after[0][name]]
    return (
        f"{model} had a row with {_cells(before[0], names)} and now has {_cells(after[0], names)}"
    )


def _cells(row: dict[str, Cell], names: Iterable[str]) -> str:
    return ", ".join(f"{name} = {literal(row[name])}" for name in names)
