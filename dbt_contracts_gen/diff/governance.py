"""Facts about policy and consumers, in the shape that rules judge."""

from dataclasses import dataclass
from decimal import Decimal

from dbt_contracts_gen.diff.changes import Change
from dbt_contracts_gen.model.consumer import Consumer
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.interface import Column, Interface
from dbt_contracts_gen.model.standards import Loosening, Standards


@dataclass(frozen=True, kw_only=True)
class ContractReviewed(Change):
    contract: Contract
    standards: Standards


@dataclass(frozen=True, kw_only=True)
class ModelReviewed(Change):
    model: Interface
    standards: Standards
    live_versions: tuple[str, ...]  # of this model, oldest first


@dataclass(frozen=True, kw_only=True)
class ColumnReviewed(Change):
    definition: Column
    standards: Standards


@dataclass(frozen=True, kw_only=True)
class PiiReached(Change):
    origin: str  # the marked column that it comes from


@dataclass(frozen=True, kw_only=True)
class PolicyLoosened(Change):
    loosening: Loosening


@dataclass(frozen=True, kw_only=True)
class NeedUnmet(Change):
    consumer: Consumer
    need: str  # freshness, nulls or values
    needed: str
    promised: str | None
    # How wide the gap is: what is promised as a number, or the values that are not handled.
    size: Decimal | frozenset[str] | None  # None when nothing is promised

    @property
    def key(self) -> tuple[str, ...]:
        return self.consumer.name, self.name, self.need, *self.column

    def is_within(self, earlier: "NeedUnmet") -> bool:
        match self.size, earlier.size:
            case Decimal() as now, Decimal() as before:
                return now <= before
            case frozenset() as values, frozenset() as earlier_values:
                return values <= earlier_values
        return earlier.size is None


@dataclass(frozen=True, kw_only=True)
class ReadUnknown(Change):
    consumer: Consumer
    missing: str
    hint: str


@dataclass(frozen=True, kw_only=True)
class SignOffPending(Change):
    finding: Finding
    waiting: tuple[str, ...]
    owners_edited: bool  # CODEOWNERS differs from the base branch's
