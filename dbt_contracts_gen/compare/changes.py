"""Differences in columns, models and their circumstances, for the rules to judge."""

from datetime import date
from enum import Enum

from msgspec import Struct

from dbt_contracts_gen.compare.types import TypeShift
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.finding import Waiver
from dbt_contracts_gen.model.interface import Interface, Role
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.promises import ColumnPath, dotted
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import DataType

_LONGEST_TYPE = 60


def protects_writers(model: Interface) -> bool:
    return model.keys.protect == "both" or (not model.keys.protect and model.role is not Role.MODEL)


class Change(Struct, frozen=True, kw_only=True):
    model: Interface | None  # as it was, unless it is new
    at: Location | None  # what the user edits
    column: ColumnPath = ()
    felt_in: tuple[str, ...] = ()  # with no `column`: the only ones whose readers it concerns

    @property
    def name(self) -> str:
        return self.model.name if self.model else ""

    @property
    def label(self) -> str:
        return self.model.label if self.model else ""

    @property
    def subject(self) -> str:
        return f"{self.label}.{dotted(self.column)}" if self.column else self.label


class ColumnAdded(Change, frozen=True, kw_only=True):
    pass


class ColumnRemoved(Change, frozen=True, kw_only=True):
    deprecation_date: date | None
    renamed_to: str | None


class TypeChanged(Change, frozen=True, kw_only=True):
    before: DataType
    after: DataType | None
    shift: TypeShift
    written: tuple[str, str] = ("", "")

    @property
    def names(self) -> tuple[str, str]:
        """As the warehouse names the two types, where both sides say that."""
        was, now = self.written
        is_said = was and now and was != now and max(len(was), len(now)) < _LONGEST_TYPE
        return self.written if is_said else (str(self.before), str(self.after or "untyped"))


class FieldsReordered(Change, frozen=True, kw_only=True):
    order: tuple[str, ...]


class ModelAdded(Change, frozen=True, kw_only=True):
    """A whole model, or one more version of it."""


class Removal(Enum):
    DELETED = "deleted"
    DISABLED = "disabled"
    EPHEMERAL = "made ephemeral"


class ModelRemoved(Change, frozen=True, kw_only=True):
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


class FactChanged(Change, frozen=True, kw_only=True):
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


class GrantsRevoked(Change, frozen=True, kw_only=True):
    privilege: str
    grantees: tuple[str, ...]


class DeprecationChanged(Change, frozen=True, kw_only=True):
    """Of a version, or of a column."""

    before: date | None
    after: date | None

    @property
    def is_advanced(self) -> bool:
        return self.before is not None and self.after is not None and self.after < self.before

    def cuts_notice(self, today: date, earliest: date) -> bool:
        was_protected = self.before is None or (self.is_advanced and self.before > today)
        return was_protected and self.after is not None and self.after < earliest


class LatestMoved(Change, frozen=True, kw_only=True):
    latest: Interface
    differences: tuple[str, ...]


class LeftUndated(Change, frozen=True, kw_only=True):
    """A newer version is latest and this one has no deprecation date, which was not so before."""

    latest: str


class StillDeprecated(Change, frozen=True, kw_only=True):
    deprecation_date: date


class RefAdded(Change, frozen=True, kw_only=True):
    reader: str
    deprecation_date: date | None


class Drifted(Change, frozen=True, kw_only=True):
    differences: tuple[str, ...]


class BaseUnreadable(Change, frozen=True, kw_only=True):
    cause: str


class WaiverUnused(Change, frozen=True, kw_only=True):
    waiver: Waiver
    matches: bool  # its finding is still there
    longest: int | None = None  # in days, by the settings
