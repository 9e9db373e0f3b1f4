"""What a project makes of another's table: its lineage, worked out there and free of any SQL."""

from msgspec import Struct

from dbt_contracts_gen.model.impact import Effect

TABLE = ""  # among a reader's parents: the table itself
ANY_COLUMN = "dcg_any_column"  # stands for a column that the table did not have yet


class UsageReader(Struct, frozen=True, omit_defaults=True):
    name: str
    kind: str
    version: str | None = None
    is_latest: bool = False
    owner: str | None = None
    contact: str | None = None
    only_columns: tuple[str, ...] = ()  # of its enforced contract, if `*` would bring it others


class Hit(Struct, frozen=True, omit_defaults=True):
    """What a change does to one reader, and how far it gets into that reader's own table."""

    effect: Effect
    reason: str
    via: tuple[str, ...] = ()
    columns: dict[str, bool] = {}  # True where it is certain
    rest: Effect = Effect.UNAFFECTED  # what holds for its other columns
    why: str = ""  # the reason for `rest`
    names_column: bool = False


class Usage(Struct, frozen=True, kw_only=True):
    """Readers and their hits go by the reader's id. A reader with no hit is unaffected."""

    format: int = 1
    readers: dict[str, UsageReader] = {}
    whole: dict[str, Hit] = {}  # of a change to all of the table
    columns: dict[str, dict[str, Hit]] = {}  # by the column, in lower case

    def hits(self, column: str) -> dict[str, Hit]:
        return self.columns.get(column, self.columns.get(ANY_COLUMN, {}))


def joined(one: Hit, other: Hit) -> Hit:
    """Two changes that reach the same reader."""
    worse, wider = (
        min(one, other, key=lambda hit: hit.effect.rank),
        min(one, other, key=lambda hit: hit.rest.rank),
    )
    names = {**one.columns, **other.columns}
    return Hit(
        worse.effect,
        worse.reason,
        tuple(dict.fromkeys((*one.via, *other.via))),
        {name: one.columns.get(name, False) or other.columns.get(name, False) for name in names},
        wider.rest,
        wider.why,
        one.names_column or other.names_column,
    )


def both(old: Usage, new: Usage) -> Usage:
    """What either says is read."""

    def either(was: dict[str, Hit], now: dict[str, Hit]) -> dict[str, Hit]:
        return was | now | {name: joined(now[name], was[name]) for name in was if name in now}

    refusing = {name: who for name, who in old.readers.items() if who.only_columns}
    return Usage(
        readers=old.readers | new.readers | refusing,
        whole=either(old.whole, new.whole),
        columns={c: either(old.hits(c), new.hits(c)) for c in old.columns | new.columns},
    )
