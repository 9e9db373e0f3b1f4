"""What a search is given and what it finds. Both pass between two processes as JSON."""

from msgspec import Struct

Cell = str | int | float | bool | None
Row = tuple[Cell, ...]


class InputColumn(Struct, frozen=True):
    name: str
    type: str  # DuckDB's
    values: tuple[Cell, ...]  # to try, the plainest first
    is_required: bool = False


class Link(Struct, frozen=True):
    """A column whose values must be among those of another input."""

    column: str
    table: str
    to_column: str


class Input(Struct, frozen=True):
    table: str  # its name in the SQL of the job
    label: str
    columns: tuple[InputColumn, ...]
    keys: tuple[tuple[str, ...], ...] = ()
    links: tuple[Link, ...] = ()


class Check(Struct, frozen=True):
    """A promise of the guarded model, with a query for each branch that finds rows against it."""

    promise: str
    columns: tuple[str, ...]
    before: str
    after: str


class Job(Struct, frozen=True):
    inputs: tuple[Input, ...]
    views: tuple[str, ...]  # statements, which end in the views `before` and `after`
    columns: tuple[str, ...]  # the contracted ones that both branches have
    changed: tuple[str, ...]  # and those of them that want an example
    wants_rows: bool
    input_faults: tuple[str, ...] = ()  # queries that find rows which an input may not hold
    upstream_faults: tuple[str, ...] = ()  # the same for the base's models on the way
    checks: tuple[Check, ...] = ()
    sizes: tuple[int, ...] = ()  # counts of rows that the queries compare with


class Rows(Struct, frozen=True):
    table: str
    rows: list[dict[str, Cell]]
    telling: list[list[str]]  # for each row, the columns whose values matter


class Example(Struct, frozen=True):
    column: str | None  # None for the rows
    inputs: list[Rows]
    # The rows that only one branch gives, and how many each gives in all.
    before: list[dict[str, Cell]]
    after: list[dict[str, Cell]]
    counts: tuple[int, int]
    breaks: str | None = (
        None  # the promise that the base keeps on these inputs, and the head does not
    )


class Outcome(Struct, frozen=True):
    examples: list[Example] = []
    problem: str | None = None  # why the search could not run


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(cell: object) -> str:
    if cell is None or isinstance(cell, bool):
        return "null" if cell is None else str(cell).lower()
    return "'" + cell.replace("'", "''") + "'" if isinstance(cell, str) else str(cell)
