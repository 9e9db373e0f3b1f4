"""Differences in columns, models and their circumstances, for the rules to judge."""

from dataclasses import dataclass, replace
from datetime import date
from enum import Enum

from dbt_contracts_gen.diff.types import TypeShift
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.finding import Waiver
from dbt_contracts_gen.model.interface import Interface, Role
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.promises import ColumnPath, dotted
from dbt_contracts_gen.model.types import DataType


def protects_writers(model: Interface) -> bool:
    return model.keys.protect == "both" or (not model.keys.protect and model.role is not Role.MODEL)


@dataclass(frozen=True, kw_only=True)
class Change:
    model: Interface | None  # as it was, unless it is new
    at: Location | None  # what the user edits
    column: ColumnPath = ()

    @property
    def name(self) -> str:
        return self.model.name if self.model else ""

    @property
    def label(self) -> str:
        return self.model.label if self.model else ""

    @property
    def subject(self) -> str:
        return f"{self.label}.{dotted(self.column)}" if self.column else self.label


@dataclass(frozen=True, kw_only=True)
class ColumnAdded(Change):
    pass


@dataclass(frozen=True, kw_only=True)
class ColumnRemoved(Change):
    deprecation_date: date | None
    renamed_to: str | None


@dataclass(frozen=True, kw_only=True)
class TypeChanged(Change):
    before: DataType
    after: DataType | None
    shift: TypeShift


@dataclass(frozen=True, kw_only=True)
class FieldsReordered(Change):
    order: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class ModelAdded(Change):
    """A whole model, or one more version of it."""


class Removal(Enum):
    DELETED = "deleted"
    DISABLED = "disabled"
    EPHEMERAL = "made ephemeral"


@dataclass(frozen=True, kw_only=True)
class ModelRemoved(Change):
    how: Removal
    deprecation_date: date | None
    whole: bool  # no version of the model is left
    renamed_to: str | None = None
    replaced_by: Interface | None = None  # a version that came as this one went
    differences: tuple[str, ...] = ()  # what `replaced_by` does not offer


class Fact(Enum):
    """Single values of a column, a model or a contract."""

    UNIT = "unit"
    TIME_ZONE = "time zone"
    CLASSIFICATION = "classification"
    PII = "PII flag"
    DESCRIPTION = "description"
    ENFORCED = "enforcement"
    TABLE = "table name"
    SCHEMA = "schema"
    DATABASE = "database"
    PROJECT = "project"
    POINTER = "latest-version view"
    SERVER = "server"
    ACCESS = "access"
    OWNER = "owner"
    GROUP = "group"
    ID = "id"
    STATUS = "status"


@dataclass(frozen=True, kw_only=True)
class FactChanged(Change):
    fact: Fact
    before: str | None
    after: str | None
    contract: Contract | None = None  # set when the fact is the contract's own

    @property
    def subject(self) -> str:
        return f"contract {self.contract.id}" if self.contract else super().subject

    def __str__(self) -> str:
        before, after = self.before or "none", self.after or "none"
        return f"the {self.fact.value} of {self.subject} changed from {before} to {after}"

    @property
    def facts(self) -> tuple[str, ...]:
        return self.subject, self.fact.name, self.before or "", self.after or ""

    @property
    def unreleases(self) -> bool:
        if self.fact is not Fact.STATUS or not self.contract or self.contract.is_draft:
            return False
        return replace(self.contract, status=self.after).is_draft


@dataclass(frozen=True, kw_only=True)
class GrantsRevoked(Change):
    privilege: str
    grantees: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class DeprecationChanged(Change):
    """Of a version, or of a column."""

    before: date | None
    after: date | None

    @property
    def is_advanced(self) -> bool:
        return self.before is not None and self.after is not None and self.after < self.before

    def cuts_notice(self, today: date, earliest: date) -> bool:
        was_protected = self.before is None or (self.is_advanced and self.before > today)
        return was_protected and self.after is not None and self.after < earliest


@dataclass(frozen=True, kw_only=True)
class LatestMoved(Change):
    latest: Interface
    differences: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class LeftUndated(Change):
    """A newer version is latest and this one has no deprecation date, which was not so before."""

    latest: str


@dataclass(frozen=True, kw_only=True)
class StillDeprecated(Change):
    deprecation_date: date


@dataclass(frozen=True, kw_only=True)
class RefAdded(Change):
    reader: str
    deprecation_date: date | None


@dataclass(frozen=True, kw_only=True)
class Drifted(Change):
    differences: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class BaseUnreadable(Change):
    cause: str


@dataclass(frozen=True, kw_only=True)
class WaiverUnused(Change):
    waiver: Waiver
    matches: bool  # its finding is still there
