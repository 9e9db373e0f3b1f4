"""What a name means at one place in a query."""

from collections.abc import Mapping

from msgspec import Struct, field

from dbt_contracts_gen.sql.relations import (
    NOTHING,
    Origins,
    Relation,
    merged,
    perhaps,
    side_by_side,
)


class Scope(Struct):
    ctes: Mapping[str, Relation] = field(default_factory=dict)
    outer: "Scope | None" = None
    sources: list[tuple[str, Relation]] = field(default_factory=list)
    aliases: dict[str, Origins] = field(default_factory=dict)

    @property
    def joined(self) -> Relation:
        return side_by_side(relation for _, relation in self.sources)

    def source(self, alias: str) -> Relation | None:
        if found := [relation for name, relation in self.sources if name == alias]:
            return side_by_side(found)
        return self.outer.source(alias) if self.outer else None

    def column(self, name: str) -> Origins:
        relations = [relation for _, relation in self.sources]
        if listing := [relation for relation in relations if relation.lists(name)]:
            return merged(r.origins(name) for r in listing) | self.aliases.get(name, NOTHING)
        found = merged(r.origins(name) for r in relations)
        if name in self.aliases:
            found = frozenset(one._replace(or_alias=True) for one in found) | self.aliases[name]
        outside = self.outer.column(name) if self.outer else NOTHING
        return found | (perhaps(outside) if any(r.stars for r in relations) else outside)

    def resolve(self, parts: list[str]) -> Origins:
        """`column`, `table.column`, `schema.table.column`, or any of them with struct fields."""
        for index, part in enumerate(parts[:-1]):
            if source := self.source(part):
                as_struct = perhaps(self.column(parts[0])) if index else NOTHING
                return source.origins(parts[index + 1]) | as_struct
        whole_row = self.source(parts[-1])
        doubts = [*map(self.column, parts[1:]), whole_row.everything if whole_row else NOTHING]
        return self.column(parts[0]) | perhaps(merged(doubts))
