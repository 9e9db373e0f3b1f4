"""The policy in force, once a project's own has been laid over the central one."""

from msgspec import Struct

from dbt_contracts_gen.model.location import Location


class Namespace(Struct, frozen=True):
    pattern: str
    owners: tuple[str, ...]


class Loosening(Struct, frozen=True):
    """A value that is ignored, because a file above it is stricter."""

    key: str
    written: int
    binding: int
    location: Location


class HubPin(Struct, frozen=True):
    """A policy in the hub, as an `extends` names it."""

    file: str
    commit: str
    location: Location


class Policy(Struct, frozen=True):
    require: frozenset[str] = frozenset()
    namespaces: tuple[Namespace, ...] = ()  # a contract must meet each one that it falls in
    min_notice_days: int | None = None
    max_live_versions: int | None = None
    money_columns: tuple[str, ...] = ()
    pii_columns: tuple[str, ...] = ()
    sign_off: frozenset[str] = frozenset()
    plugins: tuple[str, ...] = ()
    approvers: tuple[str, ...] = ()
    central_files: tuple[str, ...] = ()
    loosenings: tuple[Loosening, ...] = ()
    pin: HubPin | None = None

    @property
    def reviews_contracts(self) -> bool:
        limits = (self.min_notice_days, self.max_live_versions)
        return any((self.require, self.namespaces, self.plugins, *limits))
