"""A column or a version whose date has come may go only when its readers have left it."""

from collections.abc import Iterator, Sequence

from dbt_contracts_gen.compare.changes import ColumnRemoved, ModelRemoved
from dbt_contracts_gen.compare.governance import ColumnStillRead, VersionStillRead
from dbt_contracts_gen.gate.readers import Impacts
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.impact import CONSUMER, Effect, Impact, Reader, worst_of_each
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, judge, rule_of

LeftBehind = tuple[Finding, list[Impact]]


def still_read(
    findings: Sequence[Finding], impacts: Impacts, context: Context
) -> Iterator[LeftBehind]:
    """Each finding with just the readers that it is about."""
    for about in findings:
        if rule_of(about).on is ModelRemoved and about.bump is not Bump.MAJOR:
            yield from _subscribed(about, impacts.get(about.fingerprint, ()), context)
        if rule_of(about).on is not ColumnRemoved or about.bump is Bump.MAJOR:
            continue
        felt = impacts.get(about.fingerprint, ())
        hurt = worst_of_each(felt)
        sure = [one for one in hurt if one.effect is Effect.AFFECTED and _needs_it(one)]
        groups = (
            [one for one in sure if one.party],
            [one for one in sure if not one.party],
            [one for one in hurt if one.effect is Effect.POSSIBLE],
        )
        for readers in filter(None, groups):
            change = ColumnStillRead(
                model=None,
                at=about.location,
                finding=about,
                readers=tuple(one.title for one in readers),
                is_sure=readers[0].effect is Effect.AFFECTED,
                can_approve=bool(readers[0].party),
            )
            yield from _judged(change, felt, readers, context)


def _subscribed(about: Finding, felt: Sequence[Impact], context: Context) -> Iterator[LeftBehind]:
    """A reader in this repository shows in the same change. One in the hub does not."""
    readers = [one for one in worst_of_each(felt) if one.in_hub and one.direct]
    if names := tuple(one.name for one in readers if one.kind == CONSUMER):
        change = VersionStillRead(model=None, at=about.location, finding=about, readers=names)
        yield from _judged(change, felt, readers, context)


def _judged(
    change: ColumnStillRead | VersionStillRead,
    felt: Sequence[Impact],
    readers: Sequence[Reader],
    context: Context,
) -> Iterator[LeftBehind]:
    about = change.finding
    own = [replace(i, readers=tuple(r for r in i.readers if r in readers)) for i in felt]
    for found in judge([change], context):
        yield replace(found, model=about.model, version=about.version, column=about.column), own


def _needs_it(reader: Reader) -> bool:
    """A `*` that hands on one column fewer still works."""
    return bool(reader.party) or reader.names_column or not reader.columns
