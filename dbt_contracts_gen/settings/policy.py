"""The `policy` section of dcg.yml, and the central file that it may extend."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

Requirement = Literal[
    "owner",
    "contact",
    "descriptions",
    "key",
    "measurable-slas",
    "exact-money",
    "pii-classification",
    "pii-lineage",
]
SignOffKind = Literal["break", "early-retirement", "loosened-sla", "changed-rows", "changed-values"]


class PolicySettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The minimum that every contract meets. `check` reads it from the base branch."""

    extends: str | None = None
    """A file with these keys, or `hub:policies/FILE@COMMIT`. This one can only tighten it."""
    require: tuple[Requirement, ...] = ()
    """What every contract must have."""
    namespaces: dict[str, str | tuple[str, ...]] = field(default_factory=dict)
    """A pattern for model names, contract ids or domains, to the owners who may publish there."""
    min_notice_days: Annotated[int, Meta(ge=0, le=36_500)] | None = None
    """The least notice that a contract may promise, and that a deprecation may give."""
    max_live_versions: Annotated[int, Meta(ge=1)] | None = None
    """The most versions of one model that may stand side by side."""
    money_columns: tuple[str, ...] = ()
    """More patterns for the names of columns that hold money."""
    pii_columns: tuple[str, ...] = ()
    """More patterns for the names of columns that hold personal data."""
    sign_off: tuple[SignOffKind, ...] = ()
    """The changes that pass once every affected consumer has approved, and not before."""
    plugins: tuple[str, ...] = ()
    """Your own rules, by the names of entry points that are installed."""
    approvers: tuple[str, ...] = ()
    """Who reviews a change to the policy itself, as CODEOWNERS names them."""
