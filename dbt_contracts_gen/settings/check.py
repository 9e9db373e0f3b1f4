"""The `check` section of dcg.yml."""

from msgspec import Struct


class CheckSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How the gate judges. It is read from the base branch."""
