"""From two terms that differ, down to the smallest edited pieces that make them differ."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, zip_longest
from typing import NamedTuple

from dbt_contracts_gen.sql.edits.pieces import Edit
from dbt_contracts_gen.sql.normal_form.terms import Term, parts_of

_MOST_SEARCHED = 300  # parts of a term that only one branch has
_MOST_PAIRS = 4_000  # for one column, after which the causes found so far must do
_PASS_A_VALUE_ON = ("field", "present")


class _Found(NamedTuple):
    edits: frozenset[Edit] = frozenset()
    is_explained: bool = True


class Tracer:
    def __init__(self, edits: Sequence[Edit]) -> None:
        self._places = {edit: at for at, edit in enumerate(edits)}
        self._by_formula: tuple[dict[bytes, list[Edit]], ...] = {}, {}
        for edit in edits:
            for index, piece in zip(self._by_formula, (edit.old, edit.new), strict=True):
                for formula in piece.formulas if piece else ():
                    index.setdefault(formula, []).append(edit)
        self._known: dict[tuple[Term, Term, bool], _Found] = {}
        self._last_pair = 0
        self._within = cache(self._edits_within)

    def causes(self, old: Term, new: Term, *, whatever_the_rows: bool = False) -> list[Edit]:
        self._last_pair = len(self._known) + _MOST_PAIRS
        try:
            found = self._trace(old, new, whatever_the_rows).edits
        except RecursionError:
            return []
        return sorted(found, key=self._places.__getitem__)

    def _trace(self, old: Term, new: Term, by_formula: bool) -> _Found:
        if old == new or (by_formula and old.formula == new.formula):
            return _Found()
        if (old, new, by_formula) not in self._known:
            if len(self._known) > self._last_pair:
                return _Found()
            found = self._inside(old, new, by_formula)
            own = () if found.is_explained else self._at(old, new)
            self._known[old, new, by_formula] = _Found(found.edits.union(own)) if own else found
        return self._known[old, new, by_formula]

    def _inside(self, old: Term, new: Term, by_formula: bool) -> _Found:
        if old.op == "unread" or new.op == "unread":
            return _Found()
        if by_formula and (old.op in _PASS_A_VALUE_ON or new.op in _PASS_A_VALUE_ON):
            inner = [term.args[0] if term.op in _PASS_A_VALUE_ON else term for term in (old, new)]
            return self._trace(inner[0], inner[1], by_formula)
        is_copy = old.op == new.op == "row"  # of which only the number may have moved
        if old.op != new.op or (old.data != new.data and not is_copy):
            return _Found(frozenset(), False) if self._at(old, new) else self._apart(old, new)
        edits, is_explained = set[Edit](), not is_copy or old.args != new.args
        for was, now in _lined_up(old, new):
            if was and now:
                found = self._trace(was, now, by_formula)
            else:
                found = _Found(self._within(was or now, int(was is None)))
                found = found._replace(is_explained=bool(found.edits))
            edits |= found.edits
            is_explained &= found.is_explained
        is_moved = sorted(a.digest for a in old.args) == sorted(a.digest for a in new.args)
        return _Found(frozenset(edits), is_explained and not is_moved)

    def _apart(self, old: Term, new: Term) -> _Found:
        edits = {*self._within(old, 0), *self._within(new, 1)}
        return _Found(frozenset(e for e in edits if e.piece.kind != "column"), False)

    def _at(self, old: Term, new: Term) -> list[Edit]:
        was, now = (
            self._by_formula[0].get(old.formula, []),
            self._by_formula[1].get(new.formula, []),
        )
        both = [edit for edit in was if edit in now]
        return (both or [edit for edit in (*now, *was) if _alters(edit)] or now or was)[:1]

    def _edits_within(self, term: Term | None, side: int) -> frozenset[Edit]:
        """The outermost edited pieces of a term that the other branch has nothing beside."""
        index = self._by_formula[side]

        def real(part: Term) -> list[Edit]:
            return [edit for edit in index.get(part.formula, ()) if _alters(edit)]

        parts = parts_of([term] if term else [], lambda part: () if real(part) else part.args)
        return frozenset(edit for part in islice(parts, _MOST_SEARCHED) for edit in real(part)[:1])


def _alters(edit: Edit) -> bool:
    """And is not just spelled another way."""
    old, new = edit.old, edit.new
    if not (old and new) or old.formulas != new.formulas:
        return True
    return old.kind == "join" and old.text.split("JOIN")[0] != new.text.split("JOIN")[0]


def _lined_up(old: Term, new: Term) -> Iterator[tuple[Term | None, Term | None]]:
    if len(old.args) == len(new.args) and not (old.unordered or old.op == "branches"):
        yield from zip(old.args, new.args, strict=True)
        return
    shared = set(old.args).intersection(new.args)
    was, now = ([arg for arg in side.args if arg not in shared] for side in (old, new))
    if len(was) * len(now) > _MOST_PAIRS:
        yield from zip_longest(was, now)
        return
    for arg in sorted(
        was, key=lambda arg: -max((_likeness(arg, other) for other in now), default=0)
    ):
        best = max(now, key=lambda other: _likeness(arg, other), default=None)
        is_only = len(was) == len(now) == 1
        if best and (is_only or _likeness(arg, best) > 0):
            now.remove(best)
            yield arg, best
        else:
            yield arg, None
    yield from ((None, arg) for arg in now)


def _likeness(one: Term, other: Term) -> int:
    if one.formula == other.formula:
        return 100
    is_same_row = one.op == other.op == "field" and one.args[1] == other.args[1]
    while one.op == other.op == "row" or one.op == other.op == "field":
        one, other = one.args[0], other.args[0]
    shared = {arg.formula for arg in one.args} & {arg.formula for arg in other.args}
    is_alike = one.op == other.op and one.data == other.data
    return 4 * len(shared) + is_alike + (is_alike and one.height == other.height) + is_same_row
