"""Two sets of models: which version stands for which, and what came and went."""

from collections.abc import Iterable, Iterator, Sequence

from dbt_contracts_gen.compare import changes as c
from dbt_contracts_gen.compare.interfaces import diff_interface, what_is_missing
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.semver import version_order

Family = Sequence[Interface]  # the versions of one model, oldest first


def diff_models(
    before: Iterable[Interface], after: Iterable[Interface], adapter: str | None
) -> Iterator[c.Change]:
    """`before` holds only what is guarded; `after` also what has become of it."""
    old, new = _families(before), _families(after)
    arrivals = {key: family for key, family in new.items() if key not in old}
    for key, family in old.items():
        if family == new.get(key):
            continue
        if any(_removal(version) is None for version in new.get(key, ())):
            yield from _diff_family(family, new[key], adapter)
            continue
        heir = next((k for k, other in arrivals.items() if _is_renamed(family, other)), None)
        yield _removed_whole(family, new.get(key, ()), arrivals.pop(heir)[0] if heir else None)
    for family in arrivals.values():
        yield from (c.ModelAdded(model=v, at=v.location) for v in family if not _removal(v))


def _families(interfaces: Iterable[Interface]) -> dict[tuple[str, str, str], list[Interface]]:
    families: dict[tuple[str, str, str], list[Interface]] = {}
    for interface in sorted(interfaces, key=lambda i: (i.name, version_order(i.version))):
        source = interface.keys.source or ""
        key = interface.role.value, getattr(source, "name", str(source)), interface.name
        families.setdefault(key, []).append(interface)
    return families


def _removal(interface: Interface | None) -> c.Removal | None:
    if interface is None:
        return c.Removal.DELETED
    if not interface.enabled:
        return c.Removal.DISABLED
    return c.Removal.EPHEMERAL if interface.materialized == "ephemeral" else None


def _is_renamed(old: Family, new: Family) -> bool:
    shapes = [[(column.name, column.type) for column in f[-1].columns] for f in (old, new)]
    stems = [family[-1].name for family in (old, new)]
    related = (
        stems[0] in stems[1] or stems[1] in stems[0] or old[-1].alias == new[-1].alias is not None
    )
    described = bool(old[-1].description) and old[-1].description == new[-1].description
    return shapes[0] == shapes[1] and (related or described or len(shapes[0]) > 3)


def _removed_whole(old: Family, remains: Family, heir: Interface | None) -> c.Change:
    dates = [version.deprecation_date for version in old]
    known = [day for day in dates if day]
    last = remains[-1] if remains else None
    return c.ModelRemoved(
        model=old[0],
        at=(heir or last or old[0]).location,
        how=_removal(last) or c.Removal.DELETED,
        deprecation_date=max(known) if len(known) == len(dates) else None,
        whole=True,
        renamed_to=heir.name if heir else None,
    )


def _diff_family(old: Family, new: Family, adapter: str | None) -> Iterator[c.Change]:
    pairs = [(version, _counterpart(version, new)) for version in old]
    paired = [now for _, now in pairs]
    arrivals = [v for v in new if not _removal(v) and not any(v is now for now in paired)]
    replaced: list[Interface] = []  # undated versions that went as a new one came
    for was, now in pairs:
        how = _removal(now)
        if now and not how:
            yield from diff_interface(was, now, adapter)
            if _is_undated(now) and not _is_undated(was):
                yield c.LeftUndated(model=was, at=now.location, latest=now.latest_version or "")
            continue
        heir = arrivals[-1] if arrivals else None
        replaced += [was] if heir and not was.deprecation_date else []
        yield c.ModelRemoved(
            model=was,
            at=(now or heir or was).location,
            how=how or c.Removal.DELETED,
            deprecation_date=was.deprecation_date,
            whole=False,
            replaced_by=heir,
            differences=what_is_missing(was, heir, adapter) if heir else (),
        )
    if not replaced:
        yield from (c.ModelAdded(model=version, at=version.location) for version in arrivals)
    old_latest, new_latest = _latest(old), _latest(new)
    if (
        old_latest
        and new_latest
        and old_latest not in replaced
        and _counterpart(old_latest, new) is not new_latest
    ):
        missing = what_is_missing(old_latest, new_latest, adapter)
        yield c.LatestMoved(
            model=old_latest, at=new_latest.location, latest=new_latest, differences=missing
        )


def _counterpart(version: Interface, family: Family) -> Interface | None:
    """A model that gains versions lives on in the one that keeps its table, else in the first."""
    same = [other for other in family if other.version == version.version]
    if same or version.version is not None:
        return min(same, key=lambda other: _removal(other) is not None, default=None)
    live = [other for other in family if not _removal(other)]
    at_address = (other for other in live if version.alias and other.alias == version.alias)
    pointed_at = (other for other in live if other.keys.latest_version_pointer)
    return next(at_address, None) or next(pointed_at, None) or live[0]


def _latest(family: Family) -> Interface | None:
    return next((v for v in family if v.version == v.latest_version and not _removal(v)), None)


def _is_undated(version: Interface) -> bool:
    superseded = version_order(version.version) < version_order(version.latest_version)
    return superseded and version.deprecation_date is None
