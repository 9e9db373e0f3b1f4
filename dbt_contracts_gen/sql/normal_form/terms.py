"""Terms: trees that are compared by a digest, so that equal parts are shared and cost nothing."""

from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from operator import attrgetter

from dbt_contracts_gen.model.types import DataType

# What a term holds, as bits of `Term.marks`.
ROW, AGGREGATE, WINDOW, SPREAD, FOREIGN = 1, 2, 4, 8, 16
_OWN_MARKS = {"row": ROW, "aggregate": AGGREGATE, "window": WINDOW, "spread": SPREAD}
_OWN_MARKS["foreign"] = FOREIGN  # a function that the parser does not know
# These have a value only in a row, and so cannot be taken apart when they pass to other rows.
OF_A_ROW = frozenset({"field", "over", "present", "matches", "volatile"})
_SEE_THROUGH = {"field": 0, "present": 0, "row": 0, "aggregate": 0, "window": 0, "over": 1}
_NOTHING: frozenset[object] = frozenset()
by_digest = attrgetter("digest")


class Term:
    """The first `closed` arguments are about other rows, and are left alone when rows are renamed.

    `formula` is a second digest that leaves out which rows a value is computed over.
    """

    __slots__ = (
        "args",
        "closed",
        "data",
        "digest",
        "formula",
        "height",
        "marks",
        "op",
        "type",
        "unordered",
        "unread",
    )

    def __init__(
        self,
        op: str,
        args: Iterable["Term"] = (),
        data: object = "",
        *,
        closed: int = 0,
        unordered: bool = False,
        type: DataType | None = None,
    ) -> None:
        self.op, self.closed, self.unordered = op, closed, unordered
        self.data: object = data
        self.type = type  # where it is certain
        self.args: tuple[Term, ...] = tuple(sorted(args, key=by_digest) if unordered else args)
        head = f"{op}\0{data!r}\0".encode(errors="replace")
        self.digest: bytes = _digest(head, [arg.digest for arg in self.args])
        if op in _SEE_THROUGH:
            self.formula: bytes = self.args[_SEE_THROUGH[op]].formula
        else:
            formulas = [arg.formula for arg in self.args]
            is_set = unordered or op == "branches"
            self.formula = _digest(head, sorted(formulas) if is_set else formulas)
        marks, height = _OWN_MARKS.get(op, 0), 0
        for arg in self.args[closed:]:
            marks |= arg.marks
            height = max(height, arg.height)
        self.marks: int = ROW if op in OF_A_ROW else marks
        self.height: int = height + 1
        # The models behind it whose SQL could not be read.
        self.unread: frozenset[object] = frozenset((data,)) if op == "unread" else _NOTHING
        for arg in self.args:
            self.unread = self.unread | arg.unread if arg.unread else self.unread

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<{self.op} {self.data} {self.digest.hex()[:6]}>"

    def with_args(self, args: Iterable["Term"]) -> "Term":
        return Term(
            self.op, args, self.data, closed=self.closed, unordered=self.unordered, type=self.type
        )


Rewrite = Callable[[Term], Term]


def _digest(head: bytes, parts: list[bytes]) -> bytes:
    return blake2b(head + b"".join(parts), digest_size=16).digest()


def set_of(terms: Iterable[Term]) -> Term:
    return Term("set", set(terms), unordered=True)


def row_of(table: Term, *arguments: Term, copy: int = 0) -> Term:
    """One row of a table. `copy` tells apart the sides of a self-join."""
    return Term("row", (table, *arguments), copy, closed=1)


def field(row: Term, value: Term) -> Term:
    """A column is known by how it is computed, and not by its name."""
    return Term("field", (value, row), closed=1, type=value.type)


def rewriting(step: Callable[[Term], Term | None]) -> Rewrite:
    """From the top down. `step` gives a term's replacement, or None to look inside it."""
    done: dict[Term, Term] = {}

    def rewrite(term: Term) -> Term:
        if not term.marks:
            return term
        if term not in done:
            found = step(term)
            if found is None:
                args = (*term.args[: term.closed], *map(rewrite, term.args[term.closed :]))
                found = term if args == term.args else term.with_args(args)
            done[term] = found
        return done[term]

    return rewrite


def parts_of(terms: Iterable[Term], enters: Callable[[Term], Iterable[Term]]) -> Iterator[Term]:
    """Each once, in the order in which they are written. `enters` gives a term's parts."""
    waiting, seen = list(terms)[::-1], set()
    while waiting:
        term = waiting.pop()
        if term not in seen:
            seen.add(term)
            yield term
            waiting += list(enters(term))[::-1]


def in_this_row(term: Term) -> tuple[Term, ...]:
    return () if term.op in OF_A_ROW else term.args[term.closed :]
