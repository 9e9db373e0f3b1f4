"""What a subscriber should know: how the hub differs from its pin, and what is due."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from dbt_contracts_gen.compare.changes import ColumnRemoved, DeprecationChanged
from dbt_contracts_gen.compare.interfaces import changed_columns, what_is_missing
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.contents import Contents
from dbt_contracts_gen.hub.layout import Pin, Table
from dbt_contracts_gen.hub.pins import Subscription
from dbt_contracts_gen.hub.releases import changes_between, read_release, table_of
from dbt_contracts_gen.model.consumer import Consumer
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.policy.needs import published_alone, unknown_reads, unmet_needs
from dbt_contracts_gen.rules import AnyRule, Context, judge, rule_of
from dbt_contracts_gen.rules.hub.upstream_deprecated import UPSTREAM_DEPRECATED
from dbt_contracts_gen.rules.hub.upstream_failing import UPSTREAM_FAILING
from dbt_contracts_gen.rules.hub.upstream_new_version import UPSTREAM_NEW_VERSION
from dbt_contracts_gen.rules.hub.upstream_overdue import UPSTREAM_OVERDUE
from dbt_contracts_gen.rules.hub.upstream_removed import UPSTREAM_REMOVED


class News(NamedTuple):
    finding: Finding
    columns: Sequence[str | None] = ()  # whose readers it concerns; None is the whole table
    is_standing: bool = False  # every pull would repeat it


def news_about(one: Subscription, contents: Contents, today: date) -> Iterator[News]:
    tables = contents.tables(one.producer)
    table, versions = (
        tables.find(one.entry.model, one.entry.version),
        tables.versions(one.entry.model),
    )
    heir = next((other for other in versions[-1:] if other != table), None)
    move = f"move with `dcg hub subscribe {one.producer}/{heir.label}`" if heir else None
    if table is None:
        fix = move or "stop reading it, and delete this file"
        yield News(about(UPSTREAM_REMOVED, one, f"{one.label} is no longer published", fix), [None])
        return
    release = contents.contract(one.producer, table)
    changes = list(_changes(one, release, today))
    yield from changes
    yield from _unkept(one, release, {news.finding.column for news in changes}, today)
    yield from _dates(one, table, release, today, move or f"ask {table.owner or one.producer}")
    if heir and move:
        old, new = table_of(release), table_of(contents.contract(one.producer, heir))
        found = about(UPSTREAM_NEW_VERSION, one, f"{one.producer} has published {heir.label}", move)
        details = tuple(("differs", text) for text in what_is_missing(old, new, None))
        found = replace(found, details=details)
        yield News(found, changed_columns(old, new, None))
    if table.health and table.health.state_on(today) == "fail":
        message = f"{one.label} failed its checks on {table.health.last_run:%Y-%m-%d}"
        yield News(about(UPSTREAM_FAILING, one, message, f"ask {table.owner or one.producer}"))


def about(
    rule: AnyRule, one: Subscription, message: str, fix: str, column: str | None = None
) -> Finding:
    at, entry = Location(one.file, ("model",)), one.entry
    return rule.finding(message, fix, at, model=entry.model, version=entry.version, column=column)


def lost_columns(one: Subscription, contents: Contents) -> list[str]:
    """Those that some published version of the table has, and the pinned one lacks."""
    model, found = one.entry.model, set[str]()
    files = contents.tree.files_under(f"{layout.contracts_folder(one.producer)}/{model}")
    contents.tree.load(files)
    for file in files:
        with suppress(DcgError):  # the pinned version was read, and is all that must be whole
            release = read_release(
                contents.tree.read(file) or b"", file, model, None, Pin(table=model)
            )
            found.update(column.name.lower() for column in table_of(release).columns)
    return sorted(found - {column.name.lower() for column in table_of(one.release).columns})


def _changes(one: Subscription, release: Contract, today: date) -> Iterator[News]:
    """As the producer's gate words them. Dates have findings of their own."""
    pinned, now = table_of(one.release), table_of(release)
    old = replace(one.release, interfaces=(replace(pinned, version=now.version),))
    for found in changes_between(old, release, today):
        rule = rule_of(found)
        if rule.on is DeprecationChanged or (found.bump is Bump.MAJOR and rule.hurts == "writers"):
            continue
        is_break = found.bump is Bump.MAJOR or rule.on is ColumnRemoved
        is_felt = is_break or (found.severity is not Severity.INFO and rule.reaches is not None)
        yield News(
            replace(
                found,
                message=f"in {one.producer}, {found.message}",
                severity=Severity.ERROR
                if is_break
                else Severity.WARNING
                if is_felt
                else Severity.INFO,
                help="update what reads it, then run `dcg generate`" if is_felt else "",
                location=Location(one.file, ("model",)),
                facts=(one.producer, *found.facts),
            ),
            (found.felt_in or [found.column]) if is_felt else (),
        )


def _unkept(
    one: Subscription, release: Contract, told: set[str | None], today: date
) -> Iterator[News]:
    """What stays wrong after the pin has moved."""
    consumers = [Consumer("this project", one.label, reads=(one.read,), file=one.file)]
    was, now = published_alone(one.release), published_alone(release)
    for unknown in unknown_reads(consumers, now):
        column = unknown.missing.removeprefix(f"{table_of(release).label}.")
        if column not in told:
            message = f"{one.label} no longer has {column}"
            fix = f"stop reading it, then run `dcg hub subscribe {one.label}`"
            yield News(about(UPSTREAM_REMOVED, one, message, fix, column), [column])
    known = {gap.key: gap for gap in unmet_needs(consumers, was)}
    for gap in unmet_needs(consumers, now):
        is_old = gap.key in known and gap.is_within(known[gap.key])
        for found in judge([gap], Context(today)):
            found = replace(found, help=f"ask {one.producer} to promise it, or change `needs`")
            yield News(found if is_old else replace(found, severity=Severity.ERROR))


def _dates(
    one: Subscription, table: Table, release: Contract, today: date, move: str
) -> Iterator[News]:
    dated: list[tuple[str | None, date | None, str]] = [
        (c.name, c.keys.deprecation_date, f"read {c.keys.replaced_by or 'another column'} instead")
        for c in table_of(release).columns
        if c.deprecated
    ]
    if table.deprecation_date or table.is_deprecated:
        dated.append((None, table.deprecation_date, move))
    for column, day, fix in dated:
        subject = f"{one.producer}/{table.label}{f'.{column}' if column else ''}"
        if day and day < today:
            rule, message = UPSTREAM_OVERDUE, f"{subject} was due to be removed on {day}"
        else:
            when = f", and may be removed from {day}" if day else ""
            rule, message = UPSTREAM_DEPRECATED, f"{subject} is deprecated{when}"
        yield News(about(rule, one, message, fix, column), [column], is_standing=True)
