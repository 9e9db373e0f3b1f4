"""The `impact` section of dcg.yml."""

from msgspec import Struct


class ImpactSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Where readers of our models are found. `check` reads it from the base branch."""

    consumers: str | tuple[str, ...] = "consumers"
    """The folders or files in which consumers declare what they read."""
    manifests: tuple[str, ...] = ()
    """The manifests of other dbt projects that read this one's models."""

    @property
    def consumer_paths(self) -> tuple[str, ...]:
        paths = (self.consumers,) if isinstance(self.consumers, str) else self.consumers
        return tuple(path.replace("\\", "/") for path in paths)
