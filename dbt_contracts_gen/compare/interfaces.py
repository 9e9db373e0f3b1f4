"""One version of one model, before and after."""

from collections.abc import Iterator

from dbt_contracts_gen.compare import changes as c
from dbt_contracts_gen.compare.columns import diff_columns, same_words
from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost
from dbt_contracts_gen.compare.guarantees import diff_guarantees
from dbt_contracts_gen.compare.types import TypeShift
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.promises import dotted

_EVERY_PRIVILEGE = ("all", "all privileges")
_DBT_KEYS = {
    c.Fact.ENFORCED: "contract",
    c.Fact.TABLE: "alias",
    c.Fact.SCHEMA: "schema",
    c.Fact.DATABASE: "database",
    c.Fact.ACCESS: "access",
    c.Fact.GROUP: "group",
}


def diff_interface(before: Interface, after: Interface, adapter: str | None) -> Iterator[c.Change]:
    for fact, was, now in _facts(before, after):
        if not same_words(was, now):
            at = _setting(after, _DBT_KEYS.get(fact))
            yield c.FactChanged(model=before, at=at, fact=fact, before=was, after=now)
    yield from _revoked_grants(before, after)
    if before.deprecation_date != after.deprecation_date:
        old, new = before.deprecation_date, after.deprecation_date
        yield c.DeprecationChanged(model=before, at=after.location, before=old, after=new)
    # When a model's whole entry is gone, that is the one cause.
    if after.enforced or after.columns or not before.enforced:
        yield from diff_shape(before, after, adapter)


def diff_shape(before: Interface, after: Interface, adapter: str | None) -> list[c.Change]:
    """The columns and their guarantees."""
    columns = list(diff_columns(before, after, adapter))
    return [*columns, *diff_guarantees(before, after, columns, adapter)]


def what_is_missing(old: Interface, new: Interface, adapter: str | None) -> tuple[str, ...]:
    """What a reader who moves from one version to the other must deal with."""
    return tuple(filter(None, map(_missing, diff_shape(old, new, adapter))))


def _missing(change: c.Change) -> str | None:
    column = dotted(change.column)
    match change:
        case c.ColumnRemoved(renamed_to=None):
            return f"{column} is gone"
        case c.ColumnRemoved():
            return f"{column} is now {change.renamed_to}"
        case c.TypeChanged(shift=TypeShift.NARROWED | TypeShift.RETYPED):
            return f"{column} is {change.after or 'untyped'} and not {change.before}"
        case GuaranteeLost():
            return f"no promise that {change.before}"
        case c.FactChanged(fact=c.Fact.UNIT | c.Fact.TIME_ZONE, before=str()):
            return f"the {change.fact.value} of {column} is not {change.before}"
    return None


def table_name(interface: Interface) -> str:
    """A contract that names no table leaves it to dbt, so both of dbt's choices are one."""
    usual = (None, f"{interface.name}_v{interface.version}")
    return (
        interface.name
        if not interface.package and interface.alias in usual
        else interface.alias or ""
    )


def _facts(before: Interface, after: Interface) -> Iterator[tuple[c.Fact, str | None, str | None]]:
    yield c.Fact.ENFORCED, _switch(before.enforced), _switch(after.enforced)
    if not (after.keys.latest_version_pointer and before.alias == after.name):
        yield c.Fact.TABLE, table_name(before), table_name(after)
    yield c.Fact.SCHEMA, before.schema, after.schema
    yield c.Fact.DATABASE, before.database, after.database
    if before.access == "public":
        yield c.Fact.PROJECT, before.package, after.package
    if (
        before.version == before.latest_version == after.latest_version
        and after.alias != after.name
    ):
        pointers = (side.keys.latest_version_pointer for side in (before, after))
        yield c.Fact.POINTER, _switch(next(pointers)), _switch(next(pointers))
    yield c.Fact.ACCESS, before.access or "public", after.access or "public"
    yield c.Fact.GROUP, before.group, after.group
    yield c.Fact.DESCRIPTION, before.description, after.description


def _setting(interface: Interface, key: str | None) -> Location | None:
    at = interface.location
    return at.child("config", key) if at and at.path and key and interface.package else at


def _switch(on: bool) -> str:
    return "on" if on else "off"


def _revoked_grants(before: Interface, after: Interface) -> Iterator[c.Change]:
    if before.grants is None or after.grants is None:
        return
    for privilege, grantees in sorted(before.grants.items()):
        kept = (after.grants.get(name, ()) for name in (privilege, *_EVERY_PRIVILEGE))
        if lost := tuple(sorted(grantees.difference(*kept))):
            yield c.GrantsRevoked(
                model=before, at=_setting(after, "grants"), privilege=privilege, grantees=lost
            )


def changed_columns(old: Interface, new: Interface, adapter: str | None) -> list[str]:
    """Those that a query written for one version cannot count on in the other."""
    return list(
        dict.fromkeys(
            dotted(one.column) for one in diff_columns(old, new, adapter) if _is_felt(one)
        )
    )


def _is_felt(change: c.Change) -> bool:
    match change:
        case c.TypeChanged():
            return change.shift is not TypeShift.LENGTHENED
        case c.FactChanged():
            return change.fact in (c.Fact.UNIT, c.Fact.TIME_ZONE) and bool(change.before)
    return isinstance(change, c.ColumnRemoved | c.FieldsReordered)
