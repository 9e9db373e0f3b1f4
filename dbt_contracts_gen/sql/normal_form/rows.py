"""Which rows a query has: some rows of tables side by side, and the conditions on them.

Inner joins, left joins and filters can be done in any order, so they are kept as sets. Any other
step, such as grouping, is sealed: its result counts as a new table.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.sql.normal_form import logic
from dbt_contracts_gen.sql.normal_form.columns import Columns
from dbt_contracts_gen.sql.normal_form.terms import (
    AGGREGATE,
    OF_A_ROW,
    ROW,
    WINDOW,
    Rewrite,
    Term,
    by_digest,
    field,
    in_this_row,
    parts_of,
    rewriting,
    row_of,
    set_of,
)

ONE = Term("number", data="1", type=logic.NUMBER)


@dataclass(frozen=True)
class Rows:
    tables: tuple[Term, ...]  # a row of each
    conditions: frozenset[Term] = frozenset()
    optional: tuple["Rows", ...] = ()  # left joins; their conditions may name any row here
    keys: tuple[frozenset[Term], ...] = ()  # no two rows agree on all the values of one
    order: Term | None = None  # of an inner `order by`, which some functions follow

    @cached_property
    def term(self) -> Term:
        parts = self.tables, self.conditions, (part.term for part in self.optional)
        return Term("rows", map(set_of, parts))

    @cached_property
    def all_tables(self) -> tuple[Term, ...]:
        return (*self.tables, *(row for part in self.optional for row in part.all_tables))

    @property
    def ordered(self) -> Term:
        return Term("ordered", (self.term, self.order)) if self.order else self.term

    def mapped(self, change: Rewrite) -> "Rows":
        return Rows(
            tuple(map(change, self.tables)),
            frozenset(map(change, self.conditions)),
            tuple(part.mapped(change) for part in self.optional),
            tuple(frozenset(map(change, key)) for key in self.keys),
            self.order,
        )

    def filtered(self, condition: Term) -> "Rows":
        added = logic.conjuncts(logic.as_a_filter(condition))
        keys = (key for one in added for key in self._first_of_each(one))
        return replace(self, conditions=self.conditions.union(added), keys=(*self.keys, *keys))

    def without_idle_outer_joins(self) -> "Rows":
        """A left join is an inner one if a condition drops every row that it found no match for."""
        for part in self.optional:
            if any(logic.fails_without(one, part.all_tables) for one in self.conditions):
                others = tuple(other for other in self.optional if other is not part)
                return replace(
                    self,
                    tables=(*self.tables, *part.tables),
                    conditions=self.conditions | part.conditions,
                    optional=(*others, *part.optional),
                ).without_idle_outer_joins()
        return self

    def renumbering(self) -> Rewrite | None:
        """Numbers the copies of a table by their conditions, and not by the order of the joins."""
        copies: dict[Term, list[Term]] = {}
        for row in (row for row in self.all_tables if len(row.args) == 1):
            copies.setdefault(row.args[0], []).append(row)
        numbered = {
            row: row_of(table, copy=copy)
            for table, rows in copies.items()
            if len(rows) > 1
            for copy, row in enumerate(sorted(rows, key=lambda row: (self._part_of(row), row.data)))
        }
        return rewriting(numbered.get) if any(old != new for old, new in numbered.items()) else None

    def _part_of(self, row: Term) -> list[bytes]:
        own = [
            condition.formula + part.formula
            for condition in self.conditions
            for part in parts_of([condition], in_this_row)
            if row in part.args[part.closed :]
        ]
        return sorted([*own, *(b"?" + one for part in self.optional for one in part._part_of(row))])

    def over(self, call: Term) -> Term:
        """A window function's value, which depends on all of the rows at this point."""
        rows = self.term if call.args[2].args else self.ordered
        tables = sorted(self.all_tables, key=by_digest)
        return Term("over", (rows, call, *tables), closed=2, type=call.type)

    def _first_of_each(self, condition: Term) -> Iterator[frozenset[Term]]:
        if condition.op == "=" and ONE in condition.args:
            for over in (arg for arg in condition.args if arg.op == "over"):
                function, partition = over.args[1].args[:2]
                if function.op == "rownumber" and over == self.over(over.args[1]):
                    yield frozenset(partition.args)


ONE_ROW = Rows((row_of(Term("one row")),), keys=(frozenset(),))


class Form(NamedTuple):
    rows: Rows
    columns: Columns

    @property
    def whole(self) -> Term:
        return Term("form", (self.rows.ordered, self.columns.whole), closed=2)

    def in_order(self, order: Term | None) -> "Form":
        return Form(replace(self.rows, order=order), self.columns)


def lifting(row: Term, keys: Collection[Term] = (), *, is_grouped: bool = False) -> Rewrite:
    """From values in the rows of a query, to the same values in `row`, which is one of them."""

    def step(term: Term) -> Term | None:
        # Whether a function that we do not know is an aggregate shows only if it holds one.
        may_aggregate = term.op == "foreign" and not term.marks & (AGGREGATE | WINDOW)
        # Rows are spread after they are grouped.
        is_whole = term.op in OF_A_ROW or (term.op == "spread" and not is_grouped) or term in keys
        if is_whole or (is_grouped and (term.op == "aggregate" or may_aggregate)):
            return field(row, term)
        return None

    return rewriting(step)


def sealed(table: Term, *arguments: Term) -> tuple[Rows, Term]:
    row = row_of(table, *arguments)
    return Rows((row,)), row


def closed_form(table: Term, columns: Columns, *arguments: Term) -> Form:
    """A table that is not seen through: even a constant column is only known to be that column."""
    rows, row = sealed(table, *arguments)
    return Form(rows, columns.mapped(lambda value: field(row, value)))


def grouped(rows: Rows, keys: Iterable[Term]) -> tuple[Rows, Rewrite]:
    """One row for each value of the keys, and none if there are no rows."""
    kept = frozenset(key for key in keys if key.marks)

    def needs_only_keys(condition: Term) -> bool:
        parts = parts_of([condition], lambda term: () if term in kept else in_this_row(term))
        return all(part in kept or part.op not in (*OF_A_ROW, "foreign") for part in parts)

    # Such a condition may stand before or after the grouping, so it is always put after.
    later = frozenset(filter(needs_only_keys, rows.conditions))
    inner = replace(rows, conditions=rows.conditions - later)
    result, row = sealed(Term("group", (inner.term, set_of(kept)), closed=2))
    lift = lifting(row, kept, is_grouped=True)
    unique = frozenset(map(lift, kept))
    return Rows(result.tables, frozenset(map(lift, later)), keys=(unique,)), lift


def distinct(form: Form) -> tuple[Rows, Rewrite]:
    values = form.columns.values
    if any(key.issubset(values) for key in form.rows.keys):
        return form.rows, lambda term: term
    return grouped(form.rows, values)


def named_apart(rows: Rows, taken: Iterable[Term]) -> Rewrite:
    """Numbers the copies of each table so that none is among `taken`."""
    used, own = set(taken), set(rows.all_tables)
    if used.isdisjoint(own):
        return lambda term: term

    def step(term: Term) -> Term | None:
        if term not in own:
            return None
        arguments = [rename(arg) for arg in term.args[1:]]
        copies = (row_of(term.args[0], *arguments, copy=copy) for copy in range(len(used) + 1))
        row = next(row for row in copies if row not in used)
        used.add(row)
        return row

    rename = rewriting(step)
    for row in rows.all_tables:
        rename(row)
    return rename


def null_unless_found(tables: Collection[Term], marks: Iterable[Term]) -> Rewrite:
    """For the side of an outer join that may be missing. `marks` are there whenever it is."""
    known: dict[Term, bool] = {}
    rows = sorted(marks, key=by_digest)

    def change(value: Term) -> Term:
        if logic.is_null_without(value, tables, known):
            return value
        return Term("present", (value, *rows), type=value.type)

    return change


def mentions(value: Term, row: Term) -> bool:
    def enters(term: Term) -> tuple[Term, ...]:
        return term.args[term.closed :] if term.marks & ROW and term.op != "match" else ()

    return row in parts_of([value], enters)
