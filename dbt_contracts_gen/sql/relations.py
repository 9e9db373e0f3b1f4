"""Where each column of a query's result comes from.

No table's column list is needed. A `select *` stays a `Star`, which stands for whatever the table
has, so a model is analysed without its other parents.
"""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from dbt_contracts_gen.model.records import replace

EVERY = "*"


class Origin(NamedTuple):
    """If the parent has this column, it is read: for certain, or perhaps."""

    node: str
    column: str
    certain: bool = True
    or_alias: bool = False  # if the parent lacks it, the name means an alias of the query


Origins = frozenset[Origin]
NOTHING: Origins = frozenset()


class Star(NamedTuple):
    node: str  # empty for a table that is no parent
    hidden: frozenset[str] = frozenset()


def perhaps(origins: Iterable[Origin]) -> Origins:
    return frozenset(origin._replace(certain=False) for origin in origins)


def merged(groups: Iterable[Origins]) -> Origins:
    return NOTHING.union(*groups)


class Relation(Struct, frozen=True):
    columns: tuple[tuple[str, Origins], ...] = ()
    stars: tuple[Star, ...] = ()
    possible_origins: Origins = NOTHING  # what may end up in any of its columns
    rows: Origins = NOTHING  # what decides which rows it has

    def lists(self, name: str) -> bool:
        return any(listed == name for listed, _ in self.columns)

    def origins(self, name: str) -> Origins:
        listed = [origins for listed, origins in self.columns if listed == name]
        starred = (s.node for s in self.stars if s.node and name not in s.hidden)
        found = (
            merged(listed)
            | {Origin(node, name, not listed) for node in starred}
            | self.possible_origins
        )
        # DuckDB calls the second of two columns named `id` `id_1`. One star may be a self-join.
        stem, _, number = name.rpartition("_")
        if number.isdigit() and not listed and (self.stars or self.lists(stem)):
            return found | perhaps(self.origins(stem))
        return found

    @property
    def starred(self) -> Origins:
        return frozenset(Origin(star.node, EVERY) for star in self.stars if star.node)

    @property
    def everything(self) -> Origins:
        return merged(origins for _, origins in self.columns) | self.starred | self.possible_origins

    def without(self, names: Iterable[str]) -> "Relation":
        hidden = frozenset(names)
        return replace(
            self,
            columns=tuple(column for column in self.columns if column[0] not in hidden),
            stars=tuple(Star(star.node, star.hidden | hidden) for star in self.stars),
        )

    def reshaped(self) -> "Relation":
        """After a step that we do not follow column by column, such as a pivot."""
        mixed = perhaps(self.everything)
        return Relation(stars=(Star(""),), possible_origins=mixed, rows=self.rows | mixed)


def side_by_side(relations: Iterable[Relation]) -> Relation:
    parts = list(relations)
    return Relation(
        tuple(column for part in parts for column in part.columns),
        tuple(dict.fromkeys(star for part in parts for star in part.stars)),
        merged(part.possible_origins for part in parts),
        merged(part.rows for part in parts),
    )


def stacked(top: Relation, bottom: Relation, *, by_name: bool) -> Relation:
    both = side_by_side((top, bottom))
    if not by_name and not both.stars and len(top.columns) == len(bottom.columns):
        pairs = zip(top.columns, bottom.columns, strict=True)
        return replace(both, columns=tuple((name, a | b) for (name, a), (_, b) in pairs))
    names = dict.fromkeys(name for name, _ in both.columns)
    columns = tuple((name, top.origins(name) | bottom.origins(name)) for name in names)
    # Without the tables' column lists, names are a good guess at positions and no more.
    possible_origins = (
        both.possible_origins if by_name else both.possible_origins | perhaps(bottom.everything)
    )
    return replace(both, columns=columns, possible_origins=possible_origins)
