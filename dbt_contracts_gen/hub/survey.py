"""The whole hub at once: every table, who subscribes to it, and which tables it feeds."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.contents import Contents
from dbt_contracts_gen.hub.layout import ProjectFile, Table
from dbt_contracts_gen.model.consumer import Consumer, Read
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.graph import NodeKind
from dbt_contracts_gen.model.usage import Usage

T = TypeVar("T")


class Listed(NamedTuple):
    """One version of one project's table."""

    project: str
    table: Table

    @property
    def key(self) -> str:
        return f"{self.project}/{self.table.label}"


class Link(NamedTuple):
    """One subscription."""

    producer: str
    subscriber: Consumer
    read: Read
    listed: Listed | None  # None: it is no longer published
    usage: Usage
    feeds: tuple[Listed, ...]  # the subscriber's published tables that are built on it


@dataclass(frozen=True)
class Survey:
    """One project's damaged file is noted in `faults`, and hides no other project."""

    contents: Contents
    today: date
    faults: list[DcgError] = field(default_factory=list)

    @cached_property
    def profiles(self) -> Mapping[str, ProjectFile]:
        names = self.contents.projects
        self.contents.tree.load(map(layout.project_file, names))
        found = {name: self.tried(self.contents.profile, name) for name in names}
        return {name: profile or ProjectFile(team=name) for name, profile in found.items()}

    @cached_property
    def tables(self) -> Mapping[str, Listed]:
        names = self.contents.projects
        self.contents.tree.load(map(layout.tables_file, names))
        files = ((name, self.tried(self.contents.tables, name)) for name in names)
        listed = (Listed(name, table) for name, file in files if file for table in file.tables)
        return {one.key: one for one in listed}

    @cached_property
    def links(self) -> list[Link]:
        contents, pairs = self.contents, self.contents.producers(*self.contents.projects)
        lineage = contents.tree.files_under(*map(layout.usage_folder, contents.projects))
        contents.tree.load([*(layout.reads_file(*pair) for pair in pairs), *lineage])
        found = (self.tried(lambda pair: list(self._links(*pair)), pair) for pair in pairs)
        return [link for some in found for link in some or ()]

    def links_from(self, listed: Listed) -> list[Link]:
        return self._by_table.get(listed.key, [])

    def links_to(self, listed: Listed) -> list[Link]:
        return self._by_fed.get(listed.key, [])

    def contract(self, listed: Listed) -> Contract | None:
        return self.tried(lambda one: self.contents.contract(*one), listed)

    def stage(self, listed: Listed) -> str:
        table = listed.table
        if table.deprecation_date and table.deprecation_date < self.today:
            return "overdue"
        if table.deprecation_date or table.is_deprecated:
            return "deprecated"
        if table.is_latest:
            return "latest" if table.version else "active"
        versions = self.contents.tables(listed.project).versions(table.name)
        return "older" if any(t.is_latest for t in versions[versions.index(table) :]) else "next"

    def state(self, listed: Listed) -> str:
        return listed.table.health.state_on(self.today) if listed.table.health else "unknown"

    def owner(self, listed: Listed) -> str:
        return listed.table.owner or self.profiles[listed.project].team

    def tried(self, read: Callable[[Any], T], argument: object) -> T | None:
        try:
            return read(argument)
        except DcgError as error:
            if all(error.at != known.at for known in self.faults):
                self.faults.append(error)
            return None

    def _links(self, name: str, producer: str) -> Iterator[Link]:
        contents = self.contents
        subscriber, own = contents.subscriber(name, producer), contents.tables(name)
        for read in (read for read in subscriber.reads if read.version):
            entry, usage = contents.entry(read), contents.usage(producer, subscriber, read)
            table = contents.tables(producer).find(entry.model, entry.version)
            models = (who for who in usage.readers.values() if who.kind == NodeKind.MODEL.value)
            fed = filter(None, (own.find(who.name, who.version) for who in models))
            feeds = tuple(Listed(name, one) for one in fed)
            listed = Listed(producer, table) if table else None
            yield Link(producer, subscriber, read, listed, usage, feeds)

    @cached_property
    def _by_table(self) -> Mapping[str, list[Link]]:
        found: dict[str, list[Link]] = {}
        for link in self.links:
            if link.listed:
                found.setdefault(link.listed.key, []).append(link)
        return found

    @cached_property
    def _by_fed(self) -> Mapping[str, list[Link]]:
        found: dict[str, list[Link]] = {}
        for link in self.links:
            for fed in link.feeds:
                found.setdefault(fed.key, []).append(link)
        return found
