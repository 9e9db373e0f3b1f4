"""Facts about policy and consumers, in the shape that rules judge."""

from decimal import Decimal

from dbt_contracts_gen.compare.changes import Change
from dbt_contracts_gen.model.consumer import Consumer
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.interface import Column, Interface
from dbt_contracts_gen.model.policy import Loosening, Policy


class ContractReviewed(Change, frozen=True, kw_only=True):
    contract: Contract
    policy: Policy


class ModelReviewed(Change, frozen=True, kw_only=True):
    model: Interface
    policy: Policy
    live_versions: tuple[str, ...]  # of this model, oldest first


class ColumnReviewed(Change, frozen=True, kw_only=True):
    definition: Column
    policy: Policy


class PiiReached(Change, frozen=True, kw_only=True):
    origin: str  # the marked column that it comes from


class PolicyLoosened(Change, frozen=True, kw_only=True):
    loosening: Loosening


class NeedUnmet(Change, frozen=True, kw_only=True):
    consumer: Consumer
    need: str  # freshness, nulls or values
    needed: str
    promised: str | None
    # How wide the gap is: what is promised as a number, or the values that are not handled.
    size: Decimal | frozenset[str] | None  # None when nothing is promised

    @property
    def key(self) -> tuple[str, ...]:
        return self.consumer.party, self.name, self.need, *self.column

    def is_within(self, earlier: "NeedUnmet") -> bool:
        match self.size, earlier.size:
            case Decimal() as now, Decimal() as before:
                return now <= before
            case frozenset() as values, frozenset() as earlier_values:
                return values <= earlier_values
        return earlier.size is None


class ReadUnknown(Change, frozen=True, kw_only=True):
    consumer: Consumer
    missing: str
    hint: str


class SignOffPending(Change, frozen=True, kw_only=True):
    finding: Finding
    waiting: tuple[str, ...]
    owners_edited: bool  # CODEOWNERS differs from the base branch's
    in_hub: str | None = None  # how the subscribers among them approve


class ColumnStillRead(Change, frozen=True, kw_only=True):
    """A column is dropped after its date, while these readers have not left it."""

    finding: Finding
    readers: tuple[str, ...]
    is_sure: bool
    can_approve: bool  # they are other teams


class VersionStillRead(Change, frozen=True, kw_only=True):
    """A version is removed after its date, while the hub still has these subscribers of it."""

    finding: Finding
    readers: tuple[str, ...]
