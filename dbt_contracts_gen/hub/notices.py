"""What a producer owes its subscribers word of: new versions, and what is going away."""

from collections.abc import Iterator
from datetime import date
from typing import Literal

from msgspec import Struct

from dbt_contracts_gen.hub.contents import Contents
from dbt_contracts_gen.hub.layout import Table
from dbt_contracts_gen.model.consumer import Consumer, Read
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump, parse_version
from dbt_contracts_gen.model.wording import counted

Event = Literal["new-version", "deprecated", "date-near", "date-past"]
_SEVERITIES = {"new-version": Severity.INFO, "date-past": Severity.ERROR}


class Notice(Struct, frozen=True):
    event: Event
    producer: str
    subscriber: Consumer
    table: Table  # the one that the subscriber reads
    subject: str  # the new version, or the version or the column that goes
    title: str
    day: date | None = None

    @property
    def key(self) -> str:
        """Stored in the hub. A date that moves is news again."""
        words = (self.subscriber.name, self.event, self.subject, self.day)
        return " ".join(map(str, filter(None, words)))

    @property
    def severity(self) -> Severity:
        return _SEVERITIES.get(self.event, Severity.WARNING)


def notices_due(contents: Contents, project: str, today: date, remind_days: int) -> list[Notice]:
    found = (
        notice
        for subscriber in contents.subscribers(project)
        for read in subscriber.reads
        for notice in _notices(contents, project, subscriber, read, today, remind_days)
    )
    return list({notice.key: notice for notice in found}.values())


def _notices(
    contents: Contents, project: str, subscriber: Consumer, read: Read, today: date, remind: int
) -> Iterator[Notice]:
    tables, entry = contents.tables(project), contents.entry(read)
    if (table := tables.find(entry.model, entry.version)) is None:
        return
    newest = tables.versions(table.name)[-1]

    def notice(event: Event, subject: str, title: str, day: date | None = None) -> Notice:
        return Notice(event, project, subscriber, table, subject, title, day)

    def going(subject: str, day: date | None) -> Notice:
        """Only the stage that it is at: a late first run does not repeat the earlier ones."""
        name, left = f"{project}/{subject}", (day - today).days if day else None
        if left is not None and left < 0:
            return notice("date-past", subject, f"{name} was due to be removed on {day}", day)
        if left is not None and left <= remind:
            when = f"in {counted(left, 'day')}" if left else "today"
            return notice("date-near", subject, f"{name} may be removed {when}, on {day}", day)
        when = f", and may be removed from {day}" if day else ""
        return notice("deprecated", subject, f"{name} is deprecated{when}", day)

    others = (tables.find(r.model, r.version) for r in contents.reads(subscriber.name, project))
    if newest not in others:
        yield notice("new-version", newest.label, f"{project} has published {newest.label}")
    was, now = parse_version(entry.contract_version), parse_version(table.contract_version)
    if was and now and was < now and was.bump_to(now) > Bump.PATCH:
        title = f"{project}/{table.label} has a new contract, {now.major}.{now.minor}"
        yield notice("new-version", f"{table.label}@{now.major}.{now.minor}", title)
    if table.deprecation_date or table.is_deprecated:
        yield going(table.label, table.deprecation_date)
    hits = contents.usage(project, subscriber, read).columns if table.deprecated_columns else {}
    for column, day in table.deprecated_columns.items():
        if read.includes(column) or hits.get(column.lower()):
            yield going(f"{table.label}.{column}", day)
