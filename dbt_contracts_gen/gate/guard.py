"""Edits that break nothing now, and make the gate milder for the changes that follow."""

from collections.abc import Iterator
from contextlib import suppress

from dbt_contracts_gen.compare.guard_changes import GuardLowered
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE
from dbt_contracts_gen.gate.reading import Comparison
from dbt_contracts_gen.gate.standings import standings_of
from dbt_contracts_gen.governance.policy import NoHub
from dbt_contracts_gen.model.consumer import Consumer
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.versions import ModelVersion
from dbt_contracts_gen.policy.loosening import milder_keys, milder_policy, milder_settings
from dbt_contracts_gen.policy.severity import milder_rules
from dbt_contracts_gen.policy.standing import PRERELEASE, Standing
from dbt_contracts_gen.project.branches import Branches
from dbt_contracts_gen.settings import SETTINGS_FILE

_UNTOLD = "it is no longer told of a break, nor asked to sign off"


def lowered_guards(compared: Comparison) -> Iterator[GuardLowered]:
    if compared.branches.base is not None:
        yield from _in_settings(compared.branches)
        yield from _in_consumers(compared.branches)
        yield from _in_hub(compared.branches)
    before, after = (
        {t.label: t for contract in side for t in contract.interfaces}
        for side in (compared.contracts.before, compared.contracts.after)
    )
    for old, new in ((before[label], after[label]) for label in before if label in after):
        for what, effect in milder_keys(old, new):
            yield GuardLowered(model=old, at=new.location, what=what, effect=effect)
    yield from _in_standings(compared, after)


def _in_settings(branches: Branches) -> Iterator[GuardLowered]:
    """Only this branch's own edits count, and not what the base branch has done since."""
    edited = branches.changed
    files = {SETTINGS_FILE, *branches.policy[0].central_files}
    if edited is not None and files.isdisjoint(edited):
        return
    was, now = branches.tip.settings, branches.head.settings
    found = list(milder_settings(was, now))
    with suppress(NoHub):  # the notes say that this branch's policy was not read
        found += milder_policy(branches.policy[0], branches.head.policy)
    for keys, what, effect in found:
        yield GuardLowered(model=None, at=Location(SETTINGS_FILE, keys), what=what, effect=effect)


def _in_hub(branches: Branches) -> Iterator[GuardLowered]:
    hub, edited = branches.tip.hub, branches.changed
    if hub and hub.is_edited and (edited is None or {SETTINGS_FILE, PROJECT_FILE} & set(edited)):
        what = f"the project leaves the hub, or its name {hub.name} there"
        at = Location(SETTINGS_FILE, ("hub",))
        yield GuardLowered(model=None, at=at, what=what, effect="its subscribers are not seen")


def _in_consumers(branches: Branches) -> Iterator[GuardLowered]:
    now = {consumer.name: consumer for consumer in branches.head.consumers}
    for was in branches.consumers[0]:
        if branches.changed is not None and {was.file, SETTINGS_FILE}.isdisjoint(branches.changed):
            continue
        for what in _no_longer_read(was, now.get(was.name)):
            yield GuardLowered(model=None, at=Location(was.file), what=what, effect=_UNTOLD)


def _no_longer_read(was: Consumer, now: Consumer | None) -> Iterator[str]:
    if now is None:
        yield f"the consumer {was.name} is taken off the list"
        return
    for model in dict.fromkeys(read.model for read in was.reads):
        old, new = ([read for read in side.reads if read.model == model] for side in (was, now))
        has_moved = {read.version for read in new} != {read.version for read in old}
        if not new:
            yield f"the consumer {was.name} no longer lists {model}"
        elif not has_moved and all(read.columns is not None for read in new):
            kept = {name for read in new for name in read.columns or ()}
            if lost := sorted({name for read in old for name in read.columns or ()} - kept):
                yield f"the consumer {was.name} no longer lists {model}.{lost[0]}"


def _in_standings(compared: Comparison, contracted: dict[str, Interface]) -> Iterator[GuardLowered]:
    """As this change is judged, beside how the next one will be under the same settings."""
    contracts, pair = compared.contracts, compared.pair
    settings = compared.branches.tip.settings.check
    if not (settings.overrides or (pair and pair.before)):
        return
    merged = pair and replace(pair, base=pair.head)
    was = standings_of(contracts.before, contracts.before, pair, settings)
    now = standings_of(contracts.after, contracts.after, merged, settings)
    guarded = {*contracts.versions, *(compared.manifests.guarded if compared.manifests else ())}
    in_dbt = {table.label: table for table in pair.after} if pair else {}
    for key in sorted(guarded, key=str):
        old, new = was.get((key.name, key.version)), now.get((key.name, key.version))
        if old and new and old != new:
            model = contracted.get(str(key)) or in_dbt.get(str(key))
            at = model.location if model else Location(new.files[-1])
            for what, effect in _milder_standing(key, old, new, compared):
                yield GuardLowered(model=Interface(*key), at=at, what=what, effect=effect)


def _milder_standing(
    key: ModelVersion, old: Standing, new: Standing, compared: Comparison
) -> Iterator[tuple[str, str]]:
    if rules := milder_rules(key, old, new, compared.branches.tip.settings.check):
        what = f"the tags or the folder of {key} bring it under other `check.overrides`"
        yield what, f"{rules} will count for less"
    if new.is_internal and not old.is_internal:
        yield f"{key} is no longer published", "a break in it may only warn"
    if new.free_because == PRERELEASE and not old.free_because:
        yield f"{key} becomes a pre-release again", "a break in it will only warn"
