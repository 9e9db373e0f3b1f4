"""One version of one table as its readers see it, from a contract or from a manifest."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import Enum

from msgspec import Struct

from dbt_contracts_gen.model.extension import ColumnKeys, ModelKeys
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.promises import ColumnPath, EngineCheck, Promise, Value
from dbt_contracts_gen.model.types import DataType
from dbt_contracts_gen.model.versions import Candidate, ModelVersion

NO_COLUMN_KEYS = ColumnKeys()
NO_MODEL_KEYS = ModelKeys()


class Owner(Struct, frozen=True):
    name: str | None = None
    email: str | None = None
    url: str | None = None
    contact: str | None = None  # a person or a channel


@dataclass(frozen=True, slots=True)
class Column:
    name: str  # as a query spells it; ITEMS or KEYS for the inside of an array or a map
    type: DataType | None  # whole, nested parts included; None is unknown
    written_type: str | None = None  # an ODCS physicalType or a manifest's data_type
    adapter_types: Mapping[str, str] = field(default_factory=dict)  # overrides by adapter name
    logical_name: str | None = None  # the contract's name for it, where that differs
    description: str | None = None
    quoted: bool = False
    children: "tuple[Column, ...]" = ()
    pii: bool | None = None
    classification: str | None = None
    tags: tuple[str, ...] = ()
    deprecated: bool = False
    keys: ColumnKeys = NO_COLUMN_KEYS
    location: Location | None = field(default=None, compare=False)

    @property
    def holds_pii(self) -> bool:
        """Itself, or in a field at any depth."""
        return bool(self.pii) or any(child.holds_pii for child in self.children)


class Role(Enum):
    MODEL = "model"  # we build it
    SOURCE = "source"  # someone else loads it
    TOPIC = "topic"


@dataclass(frozen=True, slots=True)
class Interface:
    """Fields that one kind of input cannot know are None, which means unknown and not absent."""

    name: str  # the dbt name
    version: str | None  # "1"; None when unversioned
    columns: tuple[Column, ...] = ()
    promises: tuple[Promise, ...] = ()
    role: Role = Role.MODEL
    logical_name: str | None = None  # the contract's name for it, where that differs
    package: str | None = None
    description: str | None = None
    tags: tuple[str, ...] = ()
    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    materialized: str | None = None
    enforced: bool = True
    enabled: bool = True
    access: str | None = None
    group: str | None = None
    owner: Owner | None = None
    grants: Mapping[str, frozenset[str]] | None = None
    latest_version: str | None = None
    deprecation_date: date | None = None
    examples: tuple[Mapping[str, Value], ...] = ()
    keys: ModelKeys = NO_MODEL_KEYS
    location: Location | None = field(default=None, compare=False)
    engine_checks: tuple[EngineCheck, ...] = ()  # `promises` has their parts in their place

    @property
    def written_promises(self) -> tuple[Promise, ...]:
        """As the contract words them, without what was derived from those words."""
        return (*(one for one in self.promises if not one.derived), *self.engine_checks)

    @property
    def label(self) -> str:
        return str(ModelVersion(self.name, self.version))

    def as_candidate(self, *, is_draft: bool = False) -> Candidate:
        return Candidate(self.version, self.keys.latest, is_draft)

    def walk(self) -> Iterator[tuple[ColumnPath, Column]]:
        """Every column and nested field, parents first."""
        return _walk((), self.columns)


def _walk(parent: ColumnPath, columns: tuple[Column, ...]) -> Iterator[tuple[ColumnPath, Column]]:
    for column in columns:
        path = (*parent, column.name)
        yield path, column
        if column.children:
            yield from _walk(path, column.children)
