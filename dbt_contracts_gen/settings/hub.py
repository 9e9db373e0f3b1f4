"""The `hub` section of dcg.yml."""

from typing import Annotated

from msgspec import Meta, Struct


class HubSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The git repository through which projects share contracts. Its address alone will do."""

    url: Annotated[str, Meta(pattern=r"\S")]
    """Anything that `git clone` takes. It is read from the base branch."""
    branch: str | None = None
    """Default: the hub's default branch."""
    project: str | None = None
    """This project's name in the hub. Default: the dbt project's name."""
    team: str | None = None
    """Who answers for this project. Default: the owner of most of its contracts."""
    contact: str | None = None
    """An email address, or a channel."""
    approvers: tuple[str, ...] = ()
    """Who owns its folder in the hub, as CODEOWNERS names them. Default: `policy.approvers`."""
    remind_days: Annotated[int, Meta(ge=1, le=36_500)] = 14
    """How long before a deprecation date `dcg hub notify` reminds the subscribers."""


def in_full(hub: str | HubSettings | None) -> HubSettings | None:
    return HubSettings(url=hub) if isinstance(hub, str) else hub
