"""A team that reads our tables: what it reads, what it needs, and what it has agreed to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal

from msgspec import Struct

from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.versions import ModelVersion

# It marks a path in the hub, and keeps a project there apart from a consumer of the same name.
HUB = "hub:"


def column_of(name: str) -> str:
    """The column that holds a nested field, in lower case."""
    return re.split(r"[.\[{]", name.lower())[0]


@dataclass(frozen=True, slots=True)
class Read:
    """One model that a consumer reads."""

    model: str
    version: str | None = None  # None follows the latest
    columns: tuple[str, ...] | None = None  # dotted for nested fields; None is not stated
    freshness: timedelta | None = None
    max_null_percent: Mapping[str, Decimal] = field(default_factory=dict)
    allowed_values: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    location: Location | None = field(default=None, compare=False)

    @property
    def label(self) -> str:
        return str(ModelVersion(self.model, self.version))

    def includes(self, column: str) -> bool:
        """Whether it may read that column, or a field in it."""
        return self.columns is None or column_of(column) in map(column_of, self.columns)

    @property
    def has_needs(self) -> bool:
        return self.freshness is not None or bool(self.max_null_percent or self.allowed_values)


class Consumer(Struct, frozen=True):
    name: str
    team: str
    contact: str | None = None  # an email address, or a channel
    reads: tuple[Read, ...] = ()
    type: str = "application"  # as dbt's exposures name it
    description: str | None = None
    url: str | None = None
    approvers: tuple[str, ...] = ()  # as CODEOWNERS names them
    file: str = ""
    in_hub: bool = False  # it is another project, which subscribes through the hub

    @property
    def party(self) -> str:
        """Its name in sign-off."""
        return HUB * self.in_hub + self.name

    @property
    def email(self) -> str | None:
        user, at, domain = (self.contact or "").partition("@")
        return self.contact if user and at and "." in domain and " " not in user + domain else None


class Approval(Struct, frozen=True):
    """One consumer's agreement to the one finding that has this fingerprint."""

    consumer: str
    fingerprint: str
    rule: str
    subject: str
    reason: str
    author: str
    file: str
    readers: frozenset[str] | None = None  # in the hub: those that read what they did then
