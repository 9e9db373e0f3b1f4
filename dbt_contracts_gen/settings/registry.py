"""The `registry` section of dcg.yml."""

from msgspec import Struct


class RegistrySettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Topics and their schema registry."""
