"""The `health` section of dcg.yml."""

from msgspec import Struct


class HealthSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Run history and alerts."""
