"""The pieces of one edited model that differ between the branches, old beside new."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from dbt_contracts_gen.model.graph import Graph, NodeKind, words
from dbt_contracts_gen.sql.answers import Cause, Place
from dbt_contracts_gen.sql.edits.comparison import Difference
from dbt_contracts_gen.sql.edits.places import EditedLine, edited_lines, likeliest, written_at
from dbt_contracts_gen.sql.models import Query
from dbt_contracts_gen.sql.normal_form.scope import Site
from dbt_contracts_gen.sql.normal_form.terms import Term
from dbt_contracts_gen.sql.words import for_people, tokens

_LONGEST = 110
_TITLES = {
    "column": "column {}",
    "filter": "a {} condition",
    "join": "the join to {}",
    "table": "a table",
    "grouping": "the grouping",
    "limit": "the limit",
    "union": "the union",
    "order": "the order",
    "config": "the config",
    "parents": "the tables read",
    "contract": "the contract's columns",
    "rows": "a row",
    "model": "the query",
}


class Piece(NamedTuple):
    kind: str
    label: str
    text: str
    formulas: frozenset[bytes]
    site: Site | None = None


@dataclass(frozen=True, eq=False)
class Edit:
    model: "EditedModel"
    old: Piece | None
    new: Piece | None

    @property
    def piece(self) -> Piece:
        piece = self.new or self.old
        assert piece is not None
        return piece

    @cached_property
    def cause(self) -> Cause:
        old, new = (piece.text if piece else "" for piece in (self.old, self.new))
        place = self.model.place_of(old, new, self.piece.site)
        label = self.piece.label or (self.old and self.old.label) or "with no name"
        title = _TITLES[self.piece.kind].format(label)
        texts = for_people(old), for_people(new)
        line = next((line for line in self.model.lines if line.place == place), None)
        if line and texts[0] == texts[1]:  # the edit is inside a tag
            texts = for_people(line.old), for_people(line.new)
        shown = _around_the_difference(*texts)
        return Cause(self.model.label, for_people(title), shown[0] or None, shown[1] or None, place)


class EditedModel:
    def __init__(self, found: Difference, graphs: tuple[Graph, Graph], dialect: str | None) -> None:
        query = found.after or found.before
        assert query is not None
        self._found, self._graphs, self._dialect = found, graphs, dialect
        self.label, self._node = query.node.label, query.node

    @cached_property
    def lines(self) -> list[EditedLine]:
        return edited_lines(self._found, *self._graphs)

    @property
    def place(self) -> Place:
        return self.lines[0].place if self.lines else Place(self._node.file or "")

    def place_of(self, old: str, new: str, site: Site | None) -> Place:
        query = (self._found.after if new else self._found.before) if site else None
        span = written_at(site.node, site.sql, query.node.code) if site and query else range(0)
        return likeliest(self.lines, old, new, self._node.file or "", span) or self.place

    @cached_property
    def edits(self) -> list[Edit]:
        both = self._found.before, self._found.after
        if any(query and query.problem for query in both):
            return []
        if both[0] and not both[1]:
            terms = (term for site in both[0].sites for term in site.terms)
            return [Edit(self, Piece("model", "", self.label, _formulas(*terms)), None)]
        old, new = (list(self._pieces(query, at)) if query else [] for at, query in enumerate(both))
        gone, come = _only_in(old, new), _only_in(new, old)
        edits = []
        # First those with the same label, so that a column meets itself however it was changed.
        for by_label in (True, False):
            for piece in list(come):
                alike = [one for one in gone if one.kind == piece.kind]
                alike = [one for one in alike if one.label == piece.label or not by_label]
                best = max(alike, key=lambda one: _likeness(one, piece), default=None)
                rivals = [one for one in come if one[:2] == piece[:2]]
                is_named = by_label and (piece.kind != "filter" or len(alike) == len(rivals) == 1)
                if best and (is_named or _likeness(best, piece) >= 0.5):
                    gone = [one for one in gone if one is not best]
                    come = [one for one in come if one is not piece]
                    edits.append(Edit(self, best, piece))
        edits += (Edit(self, None, piece) for piece in come)
        return [*edits, *(Edit(self, piece, None) for piece in gone)]

    def _pieces(self, query: Query, side: int) -> Iterator[Piece]:
        node, table = query.node, query.table
        if query.storage:
            yield Piece("config", "", str(query.storage.data), _formulas(query.storage))
        every = _formulas(*table.rows.tables, *table.columns.values)
        if node.kind is NodeKind.SOURCE:
            yield Piece("table", "", node.storage or ".".join(filter(None, node.address)), every)
        elif node.kind is NodeKind.SEED:
            texts = ((line.old, line.new)[side] for line in self.lines[:3])
            yield Piece(
                "rows", "", " ".join(dict.fromkeys(texts)) if self.lines else node.file or "", every
            )
        elif not self.lines:  # its code is the same, and its YAML or a parent's is not
            only_keys = words(node.foreign_keys) - words(node.code)
            parents = (self._graphs[side].nodes[parent] for parent in node.parents)
            read = (parent.label for parent in parents if parent.name.lower() not in only_keys)
            yield Piece("parents", "", ", ".join(read), every)
            listed = (name for name, _ in node.declared if node.has_dbt_contract)
            yield Piece("contract", "", ", ".join(listed), every)
        for site in query.sites if self.lines else ():
            text = site.node.sql(self._dialect, comments=False)
            yield Piece(site.kind, site.label, text, _formulas(*site.terms), site)


def _formulas(*terms: Term) -> frozenset[bytes]:
    return frozenset(term.formula for term in terms)


def _only_in(pieces: list[Piece], others: list[Piece]) -> list[Piece]:
    """A text that stands twice on one branch and once on the other was edited once."""
    spare: dict[object, list[Piece]] = {}
    for other in _distinct(others):
        spare.setdefault(_key(other), []).append(other)
    left = _distinct(pieces)
    for is_exact in (True, False):
        unmatched = []
        for piece in left:
            twins = spare.get(_key(piece), [])
            twin = next((t for t in twins if t.formulas == piece.formulas or not is_exact), None)
            if twin:
                twins[:] = [other for other in twins if other is not twin]
            else:
                unmatched.append(piece)
        left = unmatched
    return left


def _distinct(pieces: list[Piece]) -> list[Piece]:
    """Each variant of a model has most pieces again."""
    return list({piece[:4]: piece for piece in reversed(pieces)}.values())[::-1]


def _key(piece: Piece) -> object:
    return piece.kind, tuple(tokens(piece.text)) or piece.text


def _likeness(one: Piece, other: Piece) -> float:
    if one.formulas == other.formulas:
        return 1.0
    return SequenceMatcher(None, tokens(one.text)[:200], tokens(other.text)[:200]).quick_ratio()


def _around_the_difference(old: str, new: str) -> tuple[str, str]:
    same = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)
    first = min(len(old), len(new)) if same is None else same
    start = old.rfind(" ", 0, max(first - _LONGEST // 3, 0)) + 1
    start *= max(len(old), len(new)) > _LONGEST

    def cut(text: str) -> str:
        shown = text[start : start + _LONGEST]
        return f"{'... ' * bool(start)}{shown}{' ...' * (len(text) > start + _LONGEST)}"

    return cut(old), cut(new)
