"""Every kind of difference that the rules judge."""

from dataclasses import dataclass, replace
from datetime import date
from enum import Enum

from dbt_contracts_gen.diff.claims import Claim, Strength
from dbt_contracts_gen.diff.types import TypeShift
from dbt_contracts_gen.model.contract import Contract, ServiceLevel
from dbt_contracts_gen.model.dbt_promise import SINGULAR_TEST, DbtPromise
from dbt_contracts_gen.model.finding import Waiver
from dbt_contracts_gen.model.interface import Interface, Role
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.promises import ColumnPath, Length, NotNull, Opaque, PrimaryKey, dotted
from dbt_contracts_gen.model.semver import Bump, parse_version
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


class Loss(Enum):
    DROPPED = "dropped"  # nothing of its kind is left
    LOOSENED = "loosened"  # one of its kind is left, which allows more or cannot be compared
    UNCHECKED = "unchecked"  # it is still stated, but checked on fewer rows or less strictly


@dataclass(frozen=True, kw_only=True)
class GuaranteeLost(Change):
    before: Claim
    after: Claim | None
    loss: Loss

    @property
    def is_advisory(self) -> bool:
        was = self.before.guarantee
        rewritten = isinstance(was, Opaque) and was.kind.startswith(SINGULAR_TEST)
        return self.before.strength is Strength.ADVISORY or (
            rewritten and self.loss is Loss.LOOSENED
        )

    @property
    def is_wider_text(self) -> bool:
        """`maxLength` is how a contract says `varchar(n)`."""
        was, source = self.before.guarantee, self.before.source
        from_contract = not isinstance(source, DbtPromise) or source.generated
        is_limit = isinstance(was, Length) and was.maximum is not None
        return from_contract and is_limit and self.loss is Loss.LOOSENED and not self.is_advisory

    def breaks(self, *kinds: type) -> bool:
        """Whether a binding guarantee of one of these kinds was dropped or loosened."""
        whole = self.before.source.guarantee
        guarantee = whole if isinstance(whole, PrimaryKey) else self.before.guarantee
        binding = not self.is_advisory and self.loss is not Loss.UNCHECKED
        return binding and not self.is_wider_text and isinstance(guarantee, kinds)

    def __str__(self) -> str:
        if self.after is None:
            return f"{self.label} no longer promises that {self.before}"
        if self.loss is Loss.UNCHECKED:
            now = self.after.caveats
            return f"{self.label} promised that {self.before}, but now with a caveat: {now}"
        return f"{self.label} promised that {self.before}, and now that {self.after}"

    @property
    def facts(self) -> tuple[str, ...]:
        return self.before.identity, self.after.identity if self.after else ""


@dataclass(frozen=True, kw_only=True)
class GuaranteeGained(Change):
    after: Claim
    on_new_column: bool

    @property
    def may_reject_rows(self) -> bool:
        if self.after.strength is not Strength.CHECKED:
            return False
        # A model fills its own new column; whoever writes a source or a topic does not know of it.
        written_by_others = self.model is not None and protects_writers(self.model)
        required = isinstance(self.after.guarantee, NotNull)
        return not self.on_new_column or (written_by_others and required)


@dataclass(frozen=True, kw_only=True)
class ValuesChanged(Change):
    added: tuple[str, ...]
    removed: tuple[str, ...]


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
class ContractChange(Change):
    contract: Contract  # as it was


@dataclass(frozen=True, kw_only=True)
class TermsChanged(ContractChange):
    term: str
    before: str | None
    after: str | None


@dataclass(frozen=True, kw_only=True)
class NoticePeriodChanged(ContractChange):
    before_days: int
    after_days: int


@dataclass(frozen=True, kw_only=True)
class ServiceLevelChanged(ContractChange):
    before: ServiceLevel | None
    after: ServiceLevel | None
    weaker: bool | None  # None when the two cannot be ranked

    def __str__(self) -> str:
        name = next(level.name for level in (self.before, self.after) if level)
        before, after = (level.text if level else "none" for level in (self.before, self.after))
        return f"the {name} of contract {self.contract.id} changed from {before} to {after}"

    @property
    def facts(self) -> tuple[str, ...]:
        levels = (self.before, self.after)
        return self.contract.id, *(
            f"{level.name} {level.text}" if level else "" for level in levels
        )


@dataclass(frozen=True, kw_only=True)
class VersionStep(ContractChange):
    """The contract's version beside the bump that its other changes need."""

    after: str | None
    needed: Bump

    @property
    def falls_short(self) -> bool:
        old, new = parse_version(self.contract.version), parse_version(self.after)
        return bool(old and new and old.released and old <= new and old.bump_to(new) < self.needed)

    @property
    def enough(self) -> str:
        old = parse_version(self.contract.version)
        return old.bumped(self.needed) if old else ""

    def __str__(self) -> str:
        was, now = self.contract.version, self.after
        step = f"stays at {was}" if was == now else f"goes from {was} to {now}"
        return f"contract {self.contract.id} needs a {self.needed} bump, but {step}"

    @property
    def facts(self) -> tuple[str, ...]:
        return self.contract.id, self.contract.version or "", self.after or ""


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
