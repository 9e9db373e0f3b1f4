"""Try random inputs until the two branches differ, then shrink them to what it takes."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import cycle, islice
from typing import Any

from dbt_contracts_gen.sql.examples.jobs import (
    Cell,
    Check,
    Example,
    Input,
    Job,
    Outcome,
    Row,
    Rows,
    literal,
    quoted,
)
from dbt_contracts_gen.sql.words import UNKNOWN

_NEEDS_A_RUN = "its SQL holds a value that only a run of dbt knows"
Tables = dict[str, list[Row]]
Run = Callable[[str], list[tuple[Any, ...]]]
Results = tuple[list[Row], list[Row]]
_SIZES = (12, 3, 30, 1, 6, 60)
_TRIALS, _MOST_SHRINKS, _MOST_STEPS, _MOST_SHOWN = 60, 5, 250, 6


class EngineError(Exception):
    """The engine refused a statement."""


class OutOfTime(Exception):
    pass


def search(job: Job, run: Run) -> Outcome:
    found: list[Example] = []
    try:
        bench = _Bench(job, run)
        wanted = [*[None] * job.wants_rows, *job.changed]
        for column in wanted:
            found += islice(bench.examples(column, None), 1)
        for check in bench.checks:
            about = next((c for c in job.changed if c.lower() in check.columns), wanted[0])
            found += islice(bench.examples(about, check), 1)
    except EngineError as error:
        is_ours = UNKNOWN in str(error)
        return Outcome(problem=_NEEDS_A_RUN if is_ours else f"DuckDB could not run it ({error})")
    except OutOfTime:
        return Outcome(found, "the search ran out of time")
    return Outcome(found, bench.problem)


class _Bench:
    def __init__(self, job: Job, run: Run) -> None:
        self._job, self._run = job, run
        for table in job.inputs:
            columns = ", ".join(f"{quoted(column.name)} {column.type}" for column in table.columns)
            run(f"create table {table.table} ({columns})")
        for statement in job.views:
            run(statement)
        self._loaded: Tables = {table.table: [] for table in job.inputs}
        self._input_faults = list(filter(self._runs, job.input_faults))
        self._upstream_faults = list(filter(self._runs, job.upstream_faults))
        self.checks = [check for check in job.checks if self._runs(check.after)]
        self._kept = [at for at, name in enumerate(job.columns) if name not in job.changed]
        chance = random.Random(0)
        sizes = [*_SIZES, *(size * factor + 1 for size in job.sizes for factor in (2, 6))]
        self._trials = [_random_tables(job, n, chance) for n in islice(cycle(sizes), _TRIALS)]
        self._results: dict[int, Results | None] = {}
        self._error: str | None = None

    @property
    def problem(self) -> str | None:
        has_run = any(self._results.values())
        return None if has_run or not self._error else f"DuckDB could not run it ({self._error})"

    def examples(self, column: str | None, check: Check | None) -> Iterator[Example]:
        def shows(tables: Tables) -> bool:
            results = self._results_of(tables)
            return results is not None and self._shows(results, tables, column, check)

        for tables in islice(self._showing(column, check), _MOST_SHRINKS):
            small = self._plainest(self._fewest(tables, shows), shows)
            if self._is_steady(small, column, shows) and not self._finds(
                small, self._upstream_faults
            ):
                yield self._example(small, column, check)

    def _showing(self, column: str | None, check: Check | None) -> Iterator[Tables]:
        for number, tables in enumerate(self._trials):
            if number not in self._results:
                self._results[number] = self._results_of(tables)
            results = self._results[number]
            if results and self._shows(results, tables, column, check):
                yield tables

    def _shows(
        self, results: Results, tables: Tables, column: str | None, check: Check | None
    ) -> bool:
        if check:
            if Counter(results[0]) == Counter(results[1]):
                return False
            return self._finds(tables, [check.after]) and not self._finds(tables, [check.before])
        rows_differ = any(self._only_in(results, None))
        return (
            rows_differ
            if column is None
            else not rows_differ and any(self._only_in(results, column))
        )

    def _only_in(self, results: Results, column: str | None) -> tuple[list[Row], list[Row]]:
        """The rows of each side that the other lacks, by the unchanged columns and this one."""
        places = [*self._kept, *([self._job.columns.index(column)] if column else ())]

        def beyond(rows: list[Row], others: list[Row]) -> list[Row]:
            left, extra = Counter(tuple(row[at] for at in places) for row in others), []
            for row in rows:
                key = tuple(row[at] for at in places)
                left[key] -= 1
                extra += [row] * (left[key] < 0)
            return extra

        return beyond(*results), beyond(*results[::-1])

    def _results_of(self, tables: Tables, *, is_checked: bool = True) -> Results | None:
        """None for inputs that break a promise, or on which a query fails."""
        names = ", ".join(map(quoted, self._job.columns))
        try:
            self._load(tables)
            if is_checked and self._finds(tables, self._input_faults):
                return None
            before, after = (
                self._run(f"select {names} from {view}") for view in ("before", "after")
            )
        except EngineError as error:
            self._error = str(error)
            return None
        return [tuple(map(_plain, r)) for r in before], [tuple(map(_plain, r)) for r in after]

    def _load(self, tables: Tables) -> None:
        for name, rows in tables.items():
            if self._loaded.get(name) != rows:
                self._loaded.pop(name, None)
                cells = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
                self._run(
                    f"delete from {name}" + f"; insert into {name} values {cells}" * bool(rows)
                )
                self._loaded[name] = rows

    def _finds(self, tables: Tables, queries: list[str]) -> bool:
        self._load(tables)
        either = " or ".join(f"exists ({query})" for query in queries)
        try:
            return bool(queries and self._run(f"select {either}")[0][0])
        except EngineError:
            return True

    def _runs(self, query: str) -> bool:
        try:
            self._run(query)
        except EngineError:
            return False
        return True

    def _fewest(self, tables: Tables, shows: Callable[[Tables], bool]) -> Tables:
        steps = iter(range(_MOST_STEPS))
        for name in [*tables] * 2:
            size = len(tables[name])
            while size:
                at = 0
                while at < len(tables[name]) and next(steps, None) is not None:
                    fewer = tables | {name: tables[name][:at] + tables[name][at + size :]}
                    tables, at = (fewer, at) if shows(fewer) else (tables, at + size)
                size //= 2
        return tables

    def _plainest(self, tables: Tables, shows: Callable[[Tables], bool]) -> Tables:
        """A null stays only where it takes one."""
        for table, at, place in self._cells(tables):
            if tables[table.table][at][place] is None:
                tries = (
                    _with(tables, table, at, place, v) for v in table.columns[place].values[:3]
                )
                tables = next(filter(shows, tries), tables)
        return tables

    def _cells(self, tables: Tables) -> list[tuple[Input, int, int]]:
        if sum(map(len, tables.values())) > _MOST_SHOWN:
            return []
        rows = ((table, at) for table in self._job.inputs for at in range(len(tables[table.table])))
        return [(table, at, place) for table, at in rows for place in range(len(table.columns))]

    def _is_steady(
        self, tables: Tables, column: str | None, shows: Callable[[Tables], bool]
    ) -> bool:
        """A tie in an ordering, `random()` or the clock can make any two runs differ."""
        turned = {name: rows[::-1] for name, rows in tables.items()}
        first, second = self._results_of(tables), self._results_of(turned)
        if not (first and second and shows(turned)):
            return False
        if column is None and len(first[0]) != len(first[1]):
            return True
        return not any(any(self._only_in(pair, column)) for pair in zip(first, second, strict=True))

    def _example(self, tables: Tables, column: str | None, check: Check | None) -> Example:
        def outcome(given: Tables) -> object:
            results = self._results_of(given, is_checked=False)
            if results is None or column is None:
                return results and (
                    len(results[0]),
                    len(results[1]),
                    any(self._only_in(results, None)),
                )
            at = self._job.columns.index(column)
            return [Counter(row[at] for row in rows) for rows in self._only_in(results, column)]

        results, usual, telling = self._results_of(tables), outcome(tables), set()
        assert results is not None
        for table, at, place in self._cells(tables):
            own = tables[table.table][at][place]
            values = table.columns[place].values  # those that the queries name come last
            others = (v for v in dict.fromkeys((None, *values[:3], *values[-12:])) if v != own)
            if any(outcome(_with(tables, table, at, place, v)) != usual for v in others):
                telling.add((table.table, at, place))
        inputs = [_rows(table, tables[table.table], telling) for table in self._job.inputs]
        before, after = (
            [dict(zip(self._job.columns, row, strict=True)) for row in rows]
            for rows in self._only_in(results, column)
        )
        counts = len(results[0]), len(results[1])
        return Example(column, inputs, before, after, counts, check.promise if check else None)


def _rows(table: Input, rows: list[Row], telling: set[tuple[str, int, int]]) -> Rows:
    names = [column.name for column in table.columns]
    marked = (
        [n for p, n in enumerate(names) if (table.table, at, p) in telling]
        for at in range(len(rows))
    )
    return Rows(table.label, [dict(zip(names, row, strict=True)) for row in rows], list(marked))


def _with(tables: Tables, table: Input, at: int, place: int, value: Cell) -> Tables:
    rows = list(tables[table.table])
    rows[at] = (*rows[at][:place], value, *rows[at][place + 1 :])
    return tables | {table.table: rows}


def _plain(value: Any) -> Cell:
    """Sums that are added up in another order differ in their last digits."""
    if isinstance(value, float | Decimal):
        number = float(f"{value:.12g}")
        return number if number - number == 0 else str(number)
    is_small = isinstance(value, int) and abs(value) < 2**63
    return value if value is None or is_small or isinstance(value, str) else str(value)


def _random_tables(job: Job, size: int, chance: random.Random) -> Tables:
    nulls, tables = chance.choice((0.0, 0.1, 0.25)), dict[str, list[Row]]()
    by_table = {table.table: [c.name.lower() for c in table.columns] for table in job.inputs}
    for table in sorted(job.inputs, key=lambda table: len(table.links)):
        # With few values to a column, rows agree with one another and pass many conditions at once.
        pools = [chance.choices(c.values, k=chance.choice((2, 4, 40))) for c in table.columns]
        names = [column.name for column in table.columns]
        for link in table.links:
            if link.to_column.lower() in by_table[link.table]:
                place = by_table[link.table].index(link.to_column.lower())
                pools[names.index(link.column)] = [
                    r[place] for r in tables.get(link.table, ())
                ] or [None]
        count = size if chance.random() < 0.7 else chance.choice((1, 2, 3))
        tables[table.table] = list(_random_rows(table, pools, count, nulls, chance))
    return tables


def _random_rows(
    table: Input, pools: list[list[Cell]], count: int, nulls: float, chance: random.Random
) -> Iterator[Row]:
    names, seen = [column.name for column in table.columns], set[object]()
    linked = {link.column for link in table.links}
    for number in range(count):
        row = {
            column.name: None
            if chance.random() < nulls and not column.is_required
            else chance.choice(pool)
            for column, pool in zip(table.columns, pools, strict=True)
        }
        for key in (key for key in table.keys if (key, *map(row.get, key)) in seen):
            value = row[key[0]]
            if key[0] not in linked and table.columns[names.index(key[0])].type in (
                "bigint",
                "varchar",
            ):
                row[key[0]] = f"{value}{number}" if isinstance(value, str) else number + 3
        keys = {(key, *map(row.get, key)) for key in table.keys}
        if seen.isdisjoint(keys) and all(
            row[c.name] is not None for c in table.columns if c.is_required
        ):
            seen |= keys
            yield tuple(row.values())
