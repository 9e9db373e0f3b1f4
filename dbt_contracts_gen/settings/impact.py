"""The `impact` section of dcg.yml."""

from msgspec import Struct


class ImpactSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Where readers of our models are found."""
