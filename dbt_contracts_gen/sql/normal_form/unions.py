"""`union`, `intersect` and `except`. Their branches line up by position, unless `by name`."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from sqlglot import exp

from dbt_contracts_gen.sql.normal_form import logic
from dbt_contracts_gen.sql.normal_form.columns import Column, Columns, Entry, Rest
from dbt_contracts_gen.sql.normal_form.rows import Form, Rows, closed_form, distinct
from dbt_contracts_gen.sql.normal_form.scope import Crossing, Fault, Scope, Site
from dbt_contracts_gen.sql.normal_form.terms import (
    OF_A_ROW,
    Rewrite,
    Term,
    in_this_row,
    parts_of,
    rewriting,
    set_of,
)

_OF_THE_OPERATION = ("this", "expression", "distinct", "by_name")
_MOST_BRANCHES = 64  # each union of two unions would double them


class _Branch(NamedTuple):
    rows: Term
    columns: Columns


def set_operation(node: exp.SetOperation, scope: Scope) -> Form:
    reading, parts = scope.reading, list(_branches(node))
    forms = [reading.read_query(part, scope) for part in parts]
    is_union = isinstance(node, exp.Union)
    written = [form.columns for form in forms]
    by_name = bool(node.args.get("by_name"))
    branches = [_Branch(form.rows.term, form.columns) for form in forms]
    if is_union:
        branches = [inner for form in forms for inner in _flattened(form)]
    reading.has_ties |= is_union and len({branch.rows for branch in branches}) < len(branches)

    def rank(at: int) -> bytes:
        """Ties stay as they are written, so that an edit to one column does not move the others."""
        values = branches[at].columns.values if reading.hindsight.breaks_ties else ()
        return b"".join(term.digest for term in (branches[at].rows, *values)) * is_union

    places, sides = sorted(range(len(branches)), key=rank), [branch.columns for branch in branches]

    def of_branches(values: list[Term]) -> Term:
        ordered = [values[at] for at in places]
        return Term("branches", ordered, closed=len(ordered), type=logic.common_type(values))

    if by_name:
        columns = _by_name(sides, of_branches)
    else:
        columns = _by_position(sides, of_branches)
        reading.crossings += _crossings(written, parts, reading.sql)
        widths = sorted({len(side.entries) for side in sides if not side.is_open})
        if len(widths) > 1:
            reading.faults.setdefault(Fault("widths", " and ".join(map(str, widths))), node)
    rows = [branches[at].rows for at in places]
    if is_union:
        table = Term("union", rows, closed=len(rows), unordered=True)
    else:
        # The parser does not know that `intersect` goes before the others.
        manner = node.args.get("distinct"), isinstance(node.this, exp.SetOperation)
        table = Term(node.key, (*rows, *columns.values), manner, closed=len(rows))
    form = closed_form(table, columns)
    if is_union and node.args.get("distinct"):
        unique, lift = distinct(form)
        form = Form(unique, form.columns.mapped(lift))
    reading.note("union", "", node, table, *form.rows.tables)
    for part, branch in zip(parts, forms, strict=True):
        reading.note("union", "branch", part, branch.rows.term)
    return form


def _flattened(form: Form) -> list[_Branch]:
    """A branch that is all of a `union all` stands for the branches of that one."""
    row, whole = form.rows.tables[0], [_Branch(form.rows.term, form.columns)]
    if row.args[0].op != "union" or form.rows.term != Rows((row,)).term or form.columns.is_open:
        return whole
    if len(row.args[0].args) > _MOST_BRANCHES:
        return whole
    read = (part for part in parts_of(form.columns.values, in_this_row) if part.op in OF_A_ROW)
    if not all(
        part.op == "field" and part.args[0].op == "branches" and part.args[1] == row
        for part in read
    ):
        return whole

    def in_branch(at: int) -> Rewrite:
        def widened(term: Term) -> Term | None:
            """A formula gets the union's type, which may not be this branch's."""
            if term.op != "field":
                return None
            values = term.args[0].args
            return Term("widened", (values[at], set_of(values)), closed=2, type=term.type)

        inside = rewriting(widened)
        return lambda value: value.args[0].args[at] if value.op == "field" else inside(value)

    inner = enumerate(row.args[0].args)
    return [_Branch(rows, form.columns.mapped(in_branch(at))) for at, rows in inner]


def _branches(node: exp.SetOperation) -> Iterator[Any]:
    waiting = [node.expression, node.this]
    while waiting:
        part = waiting.pop()
        if isinstance(node, exp.Union) and _is_part_of(part, node):
            waiting += (part.expression, part.this)
        else:
            yield part


def _is_part_of(part: Any, union: exp.Union) -> bool:
    if type(part) is not exp.Union or part.args.get("by_name") != union.args.get("by_name"):
        return False
    has_clauses = any(value for key, value in part.args.items() if key not in _OF_THE_OPERATION)
    return not has_clauses and bool(union.args.get("distinct") or not part.args.get("distinct"))


def _by_name(sides: list[Columns], of_branches: Callable[[list[Term]], Term]) -> Columns:
    @cache
    def find(name: str) -> Term:
        if name == "*":
            return of_branches([side.unlisted for side in sides])
        return of_branches([side.find(name) or logic.NULL for side in sides])

    names = dict.fromkeys(name for side in sides for name in side.names)
    is_open = any(side.is_open or "" in side.by_name for side in sides)
    return Columns([*(Column(name, find(name)) for name in names), *[Rest(find)] * is_open])


def _by_position(sides: list[Columns], of_branches: Callable[[list[Term]], Term]) -> Columns:
    entries: list[Entry] = []
    for across in zip(*(side.entries for side in sides), strict=False):
        first, rests = across[0], [entry for entry in across if isinstance(entry, Rest)]
        if isinstance(first, Column) and not rests:
            entries.append(first._replace(value=of_branches([entry.value for entry in across])))
        elif len(rests) == len(across) and len({rest.value.formula for rest in rests}) == 1:
            entries.append(_of_one_table(rests, of_branches))
        else:
            break
    lined_up = len(entries)
    if all(len(side.entries) == lined_up for side in sides):
        return Columns(entries)
    # From here on we cannot tell which column meets which.
    tails = [Columns(side.entries[lined_up:]) for side in sides]
    unsure = of_branches([Term("tail", (tail.whole,), at == 0) for at, tail in enumerate(tails)])
    return Columns([*entries, *tails[0].mapped(lambda v: Term("somewhere", (v, unsure))).entries])


def _of_one_table(rests: list[Rest], of_branches: Callable[[list[Term]], Term]) -> Rest:
    return rests[0]._replace(find=cache(lambda name: of_branches([r.find(name) for r in rests])))


def _crossings(sides: list[Columns], parts: list[Any], sql: str) -> Iterator[Crossing]:
    if any(side.rests for side in sides):
        return
    first = [column.name for column in sides[0].listed]
    for side, part in zip(sides[1:], parts[1:], strict=True):
        names = [column.name for column in side.listed]
        pairs = enumerate(zip(first, names, strict=False))
        moved = [(at, a, b) for at, (a, b) in pairs if a and a != b and a in names and b in first]
        if moved and {a for _, a, _ in moved} == {b for _, _, b in moved}:
            items = part.unnest().expressions
            item = items[moved[0][0]] if len(items) == len(names) else part
            _, above, below = zip(*moved, strict=True)
            yield Crossing(above, below, Site("column", "", item, (), sql))
