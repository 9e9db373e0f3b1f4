"""Move `latest_version`, without breaking a reader that follows it."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timezone

from msgspec import Struct

from dbt_contracts_gen.compare.interfaces import changed_columns
from dbt_contracts_gen.contracts.editing import editing_contract, editing_entry
from dbt_contracts_gen.lifecycle.family import Family, Version, family_of
from dbt_contracts_gen.lifecycle.hand_written import version_node
from dbt_contracts_gen.lifecycle.model_config import model_config
from dbt_contracts_gen.lifecycle.pointer import add_pointer, pointer_model, refuse_taken_name
from dbt_contracts_gen.lifecycle.query_edit import Queries
from dbt_contracts_gen.lifecycle.readers import VersionReader, VersionReaders
from dbt_contracts_gen.lifecycle.receipts import unverified
from dbt_contracts_gen.lifecycle.reconciliation import is_served_from
from dbt_contracts_gen.lifecycle.succession import find_succession
from dbt_contracts_gen.lifecycle.work import Refusal, Work
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.graph import NodeKind
from dbt_contracts_gen.model.impact import CONSUMER, Effect
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.wording import counted, listed
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.sql.answers import QueryEdit

# Nothing in the repository can settle what these read, so a doubt about one does not stop us.
_OUTSIDE_DBT = (CONSUMER, NodeKind.EXPOSURE.value, NodeKind.SAVED_QUERY.value)


class PromoteRequest(Struct, frozen=True):
    model: str
    version: str | None = None  # None: the newest
    pin: bool = False
    force: bool = False
    pointer: bool = False


class _Risk(Struct, frozen=True):
    who: VersionReader
    why: str
    stops: bool
    through: tuple[VersionReader, ...]  # pinning all of these spares it


def promote(work: Work, request: PromoteRequest) -> str:
    project = work.project()
    family = family_of(project, request.model)
    old = family.latest
    new = family.version(request.version) if request.version else family.versions[-1]
    if new.interface.version is None:
        raise DcgError(f"{family.name} has no versions", f"run `dcg migrate {family.name}` first")
    if request.pointer:
        refuse_taken_name(family, family.name)
    if not request.force:
        _refuse_unverified(project, family, new, datetime.now(timezone.utc))
    lines = [] if new is old else _deal_with_readers(work, project, family, new, request)
    if new is not old:
        _make_latest(work, family, new)
    pointer = [add_pointer(work, project, family, new, family.name)] if request.pointer else []
    work.regenerate()
    if new is old:
        return "\n".join([f"{new.label} is the latest already.", *pointer])
    lines.append(f"ref('{family.name}') now reads {new.label}, in the table {new.table}.")
    lines.append(f"The table {old.table} is still {old.label}.")
    if old.deprecation_date is None and family.versions.index(old) < family.versions.index(new):
        work.notes.append(f"{old.label} has no deprecation date, and `dcg check` will ask for one")
    return "\n".join([*lines, *pointer])


def _deal_with_readers(
    work: Work, project: Project, family: Family, new: Version, request: PromoteRequest
) -> list[str]:
    old = family.latest
    readers = VersionReaders.ask(project, work.notes, must_know=not request.force)
    risks = _risks(readers, family, old, new)
    following = {one.reader.id: one for risk in risks for one in risk.through}
    pinned = {key: one for key, one in following.items() if request.pin and one.can_be_pinned}
    lines = [f"These follow the latest version of {family.name}:"] if risks else []
    stopping = 0
    for risk in risks:
        is_spared = all(one.reader.id in pinned for one in risk.through)
        how = "pinned" if risk.who.reader.id in pinned else "what it reads is pinned"
        lines.append(f"  {risk.who} {risk.why}" + (f"; {how} to v{old.number}" * is_spared))
        stopping += risk.stops and not is_spared
    if stopping and not request.force:
        how = "yourself, since dcg cannot edit their ref()" if request.pin else "with --pin"
        advice = f"Update them, pin them to v{old.number} {how}, or pass --force."
        refused = f"Not promoted: {counted(stopping, 'reader')} would or may break. {advice}"
        raise Refusal("\n".join([*lines, refused]))
    if staying := [one.name for one in readers.still_reading(old) if _stays_subscribed(one)]:
        work.notes.append(
            f"these subscribers stay on {old.label} until they move: {listed(staying)}"
        )
    if pinned:
        uses = readers.pinned_together(old, (use for one in pinned.values() for use in one.uses))
        readers.references.pin(work.pending, (u for u in uses if u.pinned is None), old.number)
    return lines


def _risks(readers: VersionReaders, family: Family, old: Version, new: Version) -> list[_Risk]:
    """Each reader once, by the worst that happens to it."""
    adapter = readers.project.adapter
    found = []
    for column in changed_columns(old.interface, new.interface, adapter.name):
        reached = {one.reader.id: one for one in readers.of(old, column, unpinned_only=True)}
        for one in (one for one in reached.values() if one.reader.effect is not Effect.UNAFFECTED):
            is_sure = one.reader.effect is Effect.AFFECTED
            why = f"{'would' if is_sure else 'may'} break: {one.reader.reason}"
            stops = is_sure or one.reader.kind not in _OUTSIDE_DBT
            found.append(_Risk(one, why, stops, _followers_behind(one, reached)))
    found.sort(key=lambda risk: risk.who.reader.order())
    succession = find_succession(old.interface, new.interface, QueryEdit(), {}, {}, adapter)
    found += (r for added in succession.added for r in _outgrown(readers, old, added.name.lower()))
    followers = [one for one in readers.of(old, unpinned_only=True) if _follows(one)]
    if followers and _is_regrained(readers.project, family, old, new):
        why = (
            f"may break: a row of v{new.number} stands for something else, so joins and sums change"
        )
        found += (
            _Risk(one, why, True, (one,))
            for one in followers
            if not one.reader.kind.endswith("test")
        )
    for promise in succession.lost_promises[:1]:
        why = f"may break: v{new.number} does not promise that {promise}"
        found += (_Risk(one, why, False, (one,)) for one in followers)
    risks: dict[str, _Risk] = {}
    for risk in sorted(found, key=lambda risk: not risk.stops):
        worst = risks.setdefault(risk.who.reader.id, risk)
        risks[risk.who.reader.id] = replace(worst, through=(*worst.through, *risk.through))
    # The pointer is there to follow, and pinning it would freeze the plain name.
    risks = {key: r for key, r in risks.items() if r.who.reader.name != pointer_model(family.name)}
    return list(risks.values())


def _outgrown(readers: VersionReaders, old: Version, column: str) -> Iterator[_Risk]:
    """An enforced contract refuses a new column that `select *` brings in."""
    reached = {one.reader.id: one for one in readers.of(old, column, unpinned_only=True)}
    for one in reached.values():
        if one.reader.refuses_column and column in one.reader.columns:
            why = f"would break: it would pass on {column}, which its enforced contract lacks"
            yield _Risk(one, why, True, _followers_behind(one, reached))


def _stays_subscribed(one: VersionReader) -> bool:
    return one.reader.in_hub and one.reader.kind == CONSUMER and one.reader.pinned


def _follows(one: VersionReader) -> bool:
    return one.reader.direct and not one.reader.pinned


def _followers_behind(
    hurt: VersionReader, reached: Mapping[str, VersionReader]
) -> tuple[VersionReader, ...]:
    """The unpinned readers through which the change gets to this one."""
    trail, seen = [hurt], {hurt.reader.id}
    for one in trail:
        trail += (reached[key] for key in one.reader.via if key in reached and key not in seen)
        seen.update(one.reader.via)
    return tuple(filter(_follows, trail)) or (hurt,)


def _is_regrained(project: Project, family: Family, old: Version, new: Version) -> bool:
    if is_served_from(project, old, new) or is_served_from(project, new, old):
        return False
    edit = Queries(project, old, project, new).edit()
    found = find_succession(old.interface, new.interface, edit, {}, {}, project.adapter)
    was, now = (model_config(project, family, version).unique_key for version in (old, new))
    return replace(found, unique_keys=(was, now)).is_regrained


def _refuse_unverified(project: Project, family: Family, new: Version, now: datetime) -> None:
    for old in family.versions[family.versions.index(family.latest) : family.versions.index(new)]:
        if doubt := unverified(project, family, old, None, now):
            raise Refusal(
                f"Not promoted: {old.label} holds history, and {doubt}.\n"
                f"Build both versions and run `dcg verify {family.name}`, or pass --force."
            )


def _make_latest(work: Work, family: Family, new: Version) -> None:
    pointer = family.latest.interface.keys.latest_version_pointer
    for version in family.versions:
        if version.contract is None:
            continue
        with editing_contract(work.pending, version.contract) as editor:
            is_new = version is new
            otherwise = False if editor.keys(editor.data).get("latest") else None
            editor.set_keys(
                editor.node(version.interface.location),
                latest=is_new or otherwise,
                latest_version_pointer=(is_new and pointer) or None,
            )
            if is_new and version.contract.is_draft:
                editor.set_fact("status", "active")
    if family.found and family.lists(new.number):
        with editing_entry(work.pending, family.found.at) as entry:
            entry["latest_version"] = version_node(entry, new.number)["v"]
