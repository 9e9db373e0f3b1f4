"""The `check` section of dcg.yml."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

Level = Literal["error", "warning", "info", "off"]


class Override(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Severities for some models only. A model must match each selector that is given."""

    severity: dict[str, Level]
    """By rule id. `*` stands for every rule that would block."""
    models: tuple[str, ...] = ()
    """Names such as `fct_claims` or `fct_claims.v1`, or patterns such as `tmp_*`."""
    paths: tuple[str, ...] = ()
    """Folders or patterns that hold the model's SQL, its YAML or its contract."""
    tags: tuple[str, ...] = ()
    """Tags that the model has on the base branch."""


class CheckSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How the gate judges. It is read from the base branch."""

    warn_only: bool = False
    """Turn errors into warnings, except those of a policy that uses `extends`."""
    severity: dict[str, Level] = field(default_factory=dict)
    """By rule id. `*` stands for every rule that would block."""
    overrides: tuple[Override, ...] = ()
    """A later one wins over an earlier one."""
    min_notice_days: Annotated[int, Meta(ge=0, le=36_500)] = 0
    """The least time from setting a deprecation date to that date."""
    protect: Literal["readers", "both"] = "readers"
    """`both` also blocks tightened guarantees, unless a model's contract says otherwise."""
    target: str | None = None
    """The dbt target of production. Default: `prod`, `production` or `prd`, else the profile's."""
    guard: Literal["all", "published"] = "all"
    """With `published`, a break in an internal model blocks only while a reader is still hurt."""
    max_waiver_days: Annotated[int, Meta(ge=1, le=36_500)] | None = None
    """A waiver does not count while its last day is further off than this."""
