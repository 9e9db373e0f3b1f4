"""Differences in a contract's terms, service levels and version."""

from dbt_contracts_gen.compare.changes import Change
from dbt_contracts_gen.model.contract import Contract, ServiceLevel
from dbt_contracts_gen.model.semver import Bump, parse_version


class ContractChange(Change, frozen=True, kw_only=True):
    contract: Contract  # as it was


class TermsChanged(ContractChange, frozen=True, kw_only=True):
    term: str
    before: str | None
    after: str | None


class NoticePeriodChanged(ContractChange, frozen=True, kw_only=True):
    before_days: int
    after_days: int


class ServiceLevelChanged(ContractChange, frozen=True, kw_only=True):
    before: ServiceLevel | None
    after: ServiceLevel | None
    weaker: bool | None  # None when the two cannot be ranked

    def __str__(self) -> str:
        name = next(level.name for level in (self.before, self.after) if level)
        before, after = (level.text if level else "none" for level in (self.before, self.after))
        tables = (level.model for level in (self.before, self.after) if level and not level.column)
        whose = next(filter(None, tables), f"contract {self.contract.id}")
        return f"the {name} of {whose} changed from {before} to {after}"

    @property
    def facts(self) -> tuple[str, ...]:
        levels = (self.before, self.after)
        return self.contract.id, *(
            f"{level.name} {level.text}" if level else "" for level in levels
        )


class VersionStep(ContractChange, frozen=True, kw_only=True):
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
