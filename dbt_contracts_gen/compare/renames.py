"""Which new column is evidently a removed one under another name."""

from collections.abc import Iterable, Sequence
from itertools import islice

from dbt_contracts_gen.model.interface import Column


class Heirs:
    def __init__(
        self,
        gone: Sequence[Column],
        added: Sequence[Column],
        old: Sequence[Column],
        new: Sequence[Column],
    ) -> None:
        self._added, self._taken = added, set[int]()
        self._is_swap = len(gone) == len(added) == 1 and old.index(gone[0]) == new.index(added[0])
        self._by_clue: dict[tuple[str, str | None], list[int]] = {}
        for at, column in enumerate(added if gone else ()):
            name = column.name.lower()
            clues = [
                ("called", one) for one in (column.keys.renamed_from, column.logical_name, name)
            ]
            clues += [("named", name), ("described", column.description)]
            for clue in {*clues, *(("holds", part) for part in _ends(name))}:
                self._by_clue.setdefault(clue, []).append(at)

    def take(self, column: Column) -> Column | None:
        name = column.name.lower()
        found = self._with([("called", one) for one in (column.name, column.logical_name, name)])
        if not found:
            clues = [("holds", name), ("described", column.description)]
            related = self._with([*clues, *(("named", part) for part in _ends(name))])
            alike = (at for at in related or [0] * self._is_swap if self._is_alike(at, column))
            found = list(islice(alike, 2))
            if len(found) != 1:
                return None
        self._taken.add(found[0])
        return self._added[found[0]]

    def _with(self, clues: Iterable[tuple[str, str | None]]) -> list[int]:
        places = {at for clue in clues if clue[1] for at in self._by_clue.get(clue, ())}
        return sorted(places - self._taken)

    def _is_alike(self, at: int, column: Column) -> bool:
        return self._added[at].type == column.type and not self._added[at].keys.renamed_from


def _ends(name: str) -> list[str]:
    """What stands before, and after, each underscore."""
    cuts = [at for at, letter in enumerate(name) if letter == "_"]
    return [*(name[:at] for at in cuts), *(name[at + 1 :] for at in cuts)]
