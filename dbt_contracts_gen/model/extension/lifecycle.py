"""The `dbt` keys that describe a version's life."""

from datetime import date

from msgspec import Struct


class ModelLifecycleKeys(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: int | None = None
    """The dbt version. Default: the contract's major version, where 0.x counts as 1."""
    latest: bool | None = None
    """This version is the one that an unpinned `ref()` reads."""
    latest_version_pointer: bool = False
    """Have dbt 1.12 or later keep a view of the latest version."""
    deprecation_date: date | None = None
    """The day from which this version may be removed."""
    defined_in: str | None = None
    """The name of this version's SQL or Python file, without its ending."""


class ColumnLifecycleKeys(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    renamed_from: str | None = None
    """The column's name in the version before."""
    deprecation_date: date | None = None
    """The day from which this column may be dropped."""
    replaced_by: str | None = None
    """The column to read instead."""
