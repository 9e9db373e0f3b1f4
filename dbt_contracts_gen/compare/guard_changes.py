"""What bears on how well the gate can guard, now or in later changes."""

from dbt_contracts_gen.compare.changes import Change


class TargetUnknown(Change, frozen=True, kw_only=True):
    file: str
    parsed: str  # the target that was taken in production's place


class GuardLowered(Change, frozen=True, kw_only=True):
    what: str  # such as "`check.warn_only` is switched on"
    effect: str


class ContractRemoved(Change, frozen=True, kw_only=True):
    """Its model stays."""


class TestHidden(Change, frozen=True, kw_only=True):
    test: str
