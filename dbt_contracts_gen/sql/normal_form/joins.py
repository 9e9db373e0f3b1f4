"""Two sides of a join, as one."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import BOOLEAN
from dbt_contracts_gen.sql.normal_form import logic
from dbt_contracts_gen.sql.normal_form.columns import Column, Columns
from dbt_contracts_gen.sql.normal_form.expressions import as_written, read
from dbt_contracts_gen.sql.normal_form.rows import (
    Rows,
    lifting,
    mentions,
    named_apart,
    null_unless_found,
    sealed,
)
from dbt_contracts_gen.sql.normal_form.scope import Scope
from dbt_contracts_gen.sql.normal_form.terms import Rewrite, Term, field, row_of, set_of

# With more tables than this, CTEs that each join the one before twice would double without end.
_MOST_TABLES = 64
_CANDIDATE = row_of(Term("candidate"))  # the row that a lookup's condition is tried on
_PLAIN_KINDS = ("", "INNER", "CROSS", "OUTER")
_UNDERSTOOD = ("this", "on", "using", "side", "kind", "method", "hint")


class Joined(NamedTuple):
    rows: Rows
    sources: Mapping[str, Columns]
    columns: Columns

    def showing(self, change: Rewrite, rows: Rows | None = None) -> "Joined":
        sources = {alias: source.mapped(change) for alias, source in self.sources.items()}
        only = next((a for a, source in self.sources.items() if source is self.columns), None)
        columns = self.columns.mapped(change) if only is None else sources[only]
        return Joined(rows or self.rows, sources, columns)

    def closed(self) -> "Joined":
        rows, row = sealed(self.rows.term)
        return self.showing(lambda value: field(row, value), rows)

    def scope(self, around: Scope) -> Scope:
        tables, order = self.rows.all_tables, self.rows.order
        return Scope(
            around.reading, around.ctes, around.outer, self.sources, self.columns, tables, order
        )


class _Join:
    def __init__(self, node: Any, left: Joined, right: Joined, around: Scope) -> None:
        self._node, self._around, self._reading = node, around, around.reading
        self._is_turned = node.side == "RIGHT"
        self.kept, self.other = (right, left) if self._is_turned else (left, right)
        self._keys = [self._reading.name(key) for key in node.args.get("using") or ()]
        if node.method == "NATURAL":
            self._keys = [name for name in left.columns.names if right.columns.has(name)]
        self.conditions: tuple[Term, ...] = ()

    def condition(self, other: Joined) -> Term:
        sides = self._in_order(self.kept, other)
        parts = [logic.compared("=", *(self._key(s, name) for s in sides)) for name in self._keys]
        if on := self._node.args.get("on"):
            parts.append(read(on, self.scope(other)))
        self.conditions = tuple(one for part in parts for one in logic.conjuncts(part))
        return logic.connected("and", parts)

    def scope(self, other: Joined) -> Scope:
        rows = Rows((*self.kept.rows.all_tables, *other.rows.all_tables))
        return self.result(rows, self.kept, other).scope(self._around)

    def result(self, rows: Rows, kept: Joined, other: Joined) -> Joined:
        left, right = self._in_order(kept, other)
        merged = {name: self._key(kept, name) for name in self._keys}
        if self._node.side == "FULL":
            merged = {n: logic.coalesced((key, self._key(other, n))) for n, key in merged.items()}
        # DuckDB leaves each shared column where the left side has it.
        in_place = set() if self._reading.semantics.using_comes_first else left.columns.by_name
        front = [Column(name, key) for name, key in merged.items() if name not in in_place]
        own = left.columns.without(column.name for column in front).entries
        entries = (
            e._replace(value=merged[e.name]) if isinstance(e, Column) and e.name in merged else e
            for e in own
        )
        columns = Columns([*front, *entries, *right.columns.without(merged).entries])
        return Joined(rows, {**left.sources, **right.sources}, columns)

    def _in_order(self, kept: Joined, other: Joined) -> tuple[Joined, Joined]:
        return (other, kept) if self._is_turned else (kept, other)

    def _key(self, side: Joined, name: str) -> Term:
        return side.columns.find(name) or self._reading.missing(name, self._node)


def joined(node: Any, left: Joined, right: Joined, around: Scope, label: str) -> Joined:
    left, right = (
        s.closed() if len(s.rows.all_tables) > _MOST_TABLES else s for s in (left, right)
    )
    join = _Join(node, left, right, around)
    result = _way_to_join(node, left, right, around)(join, node)
    around.reading.note("join", label, node, *join.conditions, *right.rows.tables)
    return result


def _way_to_join(
    node: Any, left: Joined, right: Joined, around: Scope
) -> Callable[[_Join, Any], Joined]:
    is_plain = not any(value for key, value in node.args.items() if key not in _UNDERSTOOD)
    is_listed = not (left.columns.is_open or right.columns.is_open)
    is_plain &= not node.method or (node.method == "NATURAL" and is_listed)
    if is_plain and node.kind in ("SEMI", "ANTI") and around.reading.semantics.pads_with_nulls:
        return _filter
    if not is_plain or node.kind not in _PLAIN_KINDS:
        return _other
    if not node.side:
        return _inner
    if not around.reading.semantics.pads_with_nulls:
        return _other
    return _full if node.side == "FULL" else _outer


def _apart(join: _Join) -> Joined:
    rename = named_apart(join.other.rows, join.kept.rows.all_tables)
    return join.other.showing(rename, join.other.rows.mapped(rename))


def _inner(join: _Join, _node: Any) -> Joined:
    kept, other = join.kept, _apart(join)
    rows = Rows(
        (*kept.rows.tables, *other.rows.tables),
        kept.rows.conditions | other.rows.conditions,
        (*kept.rows.optional, *other.rows.optional),
        order=kept.rows.order or other.rows.order,
    )
    return join.result(rows.filtered(join.condition(other)), kept, other)


def _outer(join: _Join, _node: Any) -> Joined:
    kept = join.kept
    if join.other.rows.keys and (match := _only_match(join)):
        # Each row stays once, so the join adds columns and leaves the rows alone.
        found = join.other.showing(lifting(match)).showing(null_unless_found({match}, [match]))
        return join.result(kept.rows, kept, found)
    other = _apart(join)
    part = other.rows.filtered(join.condition(other)).without_idle_outer_joins()
    rows = replace(kept.rows, optional=(*kept.rows.optional, part), keys=())
    return join.result(rows, kept, other.showing(null_unless_found(part.all_tables, part.tables)))


def _match(join: _Join) -> tuple[Term, Rewrite]:
    lift = lifting(_CANDIDATE)
    condition = join.condition(join.other.showing(lift, Rows((_CANDIDATE,))))
    return Term("match", (join.other.rows.term, condition), closed=1), lift


def _only_match(join: _Join) -> Term | None:
    match, lift = _match(join)
    equalities = [one.args for one in join.conditions if one.op == "="]
    fixed = {
        side
        for pair in equalities
        for side, given in (pair, pair[::-1])
        if not mentions(given, _CANDIDATE)
    }
    return match if any(fixed.issuperset(map(lift, key)) for key in join.other.rows.keys) else None


def _filter(join: _Join, node: Any) -> Joined:
    """A semi join or an anti join."""
    condition = Term("matches", (_match(join)[0],), node.kind, type=BOOLEAN)
    return join.kept._replace(rows=join.kept.rows.filtered(condition))


def _full(join: _Join, _node: Any) -> Joined:
    kept, other = join.kept, _apart(join)
    both = set_of((kept.rows.term, other.rows.term))
    rows, row = sealed(Term("full join", (both, join.condition(other)), closed=2))
    sides = (
        side.showing(null_unless_found(side.rows.all_tables, side.rows.tables)).showing(
            lifting(row)
        )
        for side in (kept, other)
    )
    return join.result(rows, *sides)


def _other(join: _Join, node: Any) -> Joined:
    """Such as `asof`. Each side's columns are known only as that side's."""
    kept, other = join.kept, _apart(join)
    manner = as_written(node, join.scope(other), "this", "on", "using")
    parts = [kept.rows.ordered, other.rows.ordered, join.condition(other), manner]
    parts += (side.columns.whole for side in (kept, other) if node.method == "NATURAL")
    rows, row = sealed(Term("join", parts, closed=len(parts)))

    def shown(side: Joined, number: int) -> Joined:
        return side.showing(
            lambda value: field(row, Term("side", (value,), number, type=value.type))
        )

    return join.result(rows, shown(kept, 0), shown(other, 1))
