"""What a change to a table or a column does to each of its readers."""

from collections.abc import Iterable
from enum import Enum

from msgspec import Struct

from dbt_contracts_gen.model.consumer import HUB

CONSUMER = "consumer"


class Effect(Enum):
    AFFECTED = "affected"
    POSSIBLE = "may be affected"
    UNAFFECTED = "unaffected"

    @property
    def rank(self) -> int:
        """The worst comes first."""
        return _WORST_FIRST.index(self)


_WORST_FIRST = tuple(Effect)


class Reader(Struct, frozen=True):
    id: str
    name: str
    kind: str  # a NodeKind's value, or CONSUMER
    effect: Effect
    reason: str
    owner: str | None = None
    contact: str | None = None
    project: str | None = None  # set for a node of another dbt project
    columns: tuple[str, ...] = ()  # its own columns that the change reaches
    via: tuple[str, ...] = ()  # the ids of the parents through which it is reached
    direct: bool = False  # it reads the changed table itself
    pinned: bool = False  # and names the version
    names_column: bool = False  # its own SQL or config would fail without the column
    refuses_column: bool = False  # it would pass on a column that its enforced contract lacks
    repaired: bool = False  # it was hurt, and the same change has seen to that
    in_hub: bool = False  # it is known from what its project told the hub

    def order(self) -> tuple[int, bool, bool, str, str]:
        return self.effect.rank, not self.repaired, self.kind != CONSUMER, self.kind, self.title

    @property
    def party(self) -> str | None:
        """Who signs off for it."""
        name = self.project or (self.name if self.kind == CONSUMER else None)
        return name and HUB * self.in_hub + name

    @property
    def title(self) -> str:
        return f"{self.project}.{self.name}" if self.project else self.name


class Impact(Struct, frozen=True):
    id: str  # of the changed table
    table: str
    column: str | None
    readers: tuple[Reader, ...]  # the worst hit first

    @property
    def subject(self) -> str:
        return f"{self.table}.{self.column}" if self.column else self.table

    @property
    def hurt(self) -> tuple[Reader, ...]:
        return tuple(reader for reader in self.readers if reader.effect is not Effect.UNAFFECTED)


def worst_of_each(impacts: Iterable[Impact]) -> list[Reader]:
    """Each reader once, as the change that hits it hardest leaves it."""
    found: dict[str, Reader] = {}
    for reader in sorted((r for impact in impacts for r in impact.readers), key=Reader.order):
        found.setdefault(reader.id, reader)
    return list(found.values())


class Upstream(Struct, frozen=True):
    """One column on the way from a model back to its sources."""

    table: str
    column: str | None  # None: we cannot tell which
    kind: str
    contracted: bool
    certain: bool = True
    note: str | None = None  # why the trail ends here
    inputs: "tuple[Upstream, ...]" = ()
