"""One version of a model, and which of a model's versions is the latest."""

from collections.abc import Sequence
from typing import NamedTuple

from dbt_contracts_gen.model.semver import version_order


class ModelVersion(NamedTuple):
    name: str
    version: str | None

    def __str__(self) -> str:
        """As dbt selects it: `orders.v2`, or `orders` for a model without versions."""
        return f"{self.name}.v{self.version}" if self.version else self.name

    @property
    def stem(self) -> str:
        """What dbt calls its file and its table by default."""
        return f"{self.name}_v{self.version}" if self.version else self.name


class Candidate(NamedTuple):
    version: str | None
    says_latest: bool | None  # its contract's `latest` key
    is_draft: bool = False


def stated_latest(versions: Sequence[Candidate]) -> Candidate | None:
    """None when the contracts alone leave it open."""
    return next((one for one in versions if one.says_latest or len(versions) == 1), None)


def latest_of(
    versions: Sequence[Candidate], in_dbt: str | None, *, is_gaining_versions: bool = False
) -> Candidate:
    """No reader moves by surprise: dbt's latest stays so until a contract says otherwise."""
    ordered = sorted(versions, key=lambda one: version_order(one.version))
    willing = [one for one in ordered if one.says_latest is None] or ordered
    today = [one for one in willing if one.version == in_dbt]
    adopted = willing[:1] if is_gaining_versions else []
    released = [one for one in willing if not one.is_draft]
    return stated_latest(ordered) or (today or adopted or released or willing[:1])[-1]
