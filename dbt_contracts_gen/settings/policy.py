"""The `policy` section of dcg.yml."""

from msgspec import Struct


class PolicySettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The minimum that every contract meets."""
