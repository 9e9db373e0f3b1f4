"""What the catalog's pages show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from msgspec import Struct

from dbt_contracts_gen.catalog.readers import TableReader, readers_of
from dbt_contracts_gen.compare.changes import ColumnAdded, Fact, FactChanged, TypeChanged
from dbt_contracts_gen.compare.interfaces import diff_shape, what_is_missing
from dbt_contracts_gen.compare.types import TypeShift
from dbt_contracts_gen.health.attainment import Attainment
from dbt_contracts_gen.health.audience import Readership
from dbt_contracts_gen.health.states import CheckHealth, Health, State, TableGroup, TableHealth
from dbt_contracts_gen.health.tables import MonitoredTable, PromiseChecks
from dbt_contracts_gen.model.audit import Audit, Listing, Row
from dbt_contracts_gen.model.changelog import ChangelogEntry
from dbt_contracts_gen.model.graph import NodeKind
from dbt_contracts_gen.model.interface import Column, Interface
from dbt_contracts_gen.model.promises import ColumnPath, NotNull, PrimaryKey, columns_of, dotted
from dbt_contracts_gen.model.semver import parse_version, version_order

NO_DOMAIN = "No domain"
MOST_DAYS = 90
_LIVE_FIRST = ("latest", "next", "older")
_MEANINGS = (Fact.UNIT, Fact.TIME_ZONE)


class Share(Struct, frozen=True):
    part: int
    whole: int

    @property
    def percent(self) -> float | None:
        return 100 * self.part / self.whole if self.whole else None


class Field(Struct, frozen=True):
    """A column, or a field inside one."""

    name: str
    type: str
    column: Column
    is_key: bool
    is_required: bool


class TimelineEntry(Struct, frozen=True):
    """One version on a model's timeline."""

    health: TableHealth
    stage: str
    since: date | None


@dataclass(frozen=True)
class Catalog:
    project: str
    health: Health
    readership: Readership
    changelog: Sequence[ChangelogEntry] | None  # newest first; None outside git
    guides: Mapping[str, str]  # Markdown, by the key of the table that it leads to
    audit: Audit | None = None  # None without a manifest

    @property
    def today(self) -> date:
        return self.health.period.until.date()

    @cached_property
    def days(self) -> list[date]:
        count = min(max(self.health.period.window.days, 1), MOST_DAYS)
        return [self.today - timedelta(days=back) for back in reversed(range(count))]

    @cached_property
    def by_node(self) -> Mapping[str, TableHealth]:
        return {found.table.node: found for found in self.health.tables}

    @property
    def whole(self) -> TableGroup:
        return TableGroup(self.project, self.health.tables)

    @property
    def domains(self) -> list[TableGroup]:
        return sorted(self.health.ranked(domain_of), key=lambda domain: domain.name.lower())

    @property
    def troubled(self) -> list[TableHealth]:
        found = (table for table in self.health.tables if needs_attention(table))
        return sorted(found, key=lambda table: table.state.rank)

    @property
    def gaps(self) -> list[Listing]:
        return [one for one in self.audit.listings if one.is_fault] if self.audit else []

    @property
    def coverage(self) -> Sequence[Row]:
        """Of each domain's published models, how many have a contract."""
        listings = self.audit.listings if self.audit else ()
        return next((listing.rows for listing in listings if listing.key == "coverage"), ())

    def address(self, table: MonitoredTable) -> list[str]:
        """The table's name, after as much of its place as the manifest knows."""
        node = self.readership.graph.nodes.get(table.node) if self.readership.graph else None
        return (
            [part for part in node.address if part]
            if node and node.address[2]
            else [table.table_name]
        )

    def readers(self, table: MonitoredTable) -> list[TableReader]:
        return readers_of(self.readership, table)

    def successor(self, table: MonitoredTable) -> MonitoredTable | None:
        """A later version that is neither a draft nor going away itself, if there is one."""
        tables = [found.table for found in self._versions[table.is_model, _family(table)]]
        later = (t for t in tables[tables.index(table) + 1 :] if t.contract.status != "retired")
        live = [t for t in later if self.stage(t) in _LIVE_FIRST and not t.contract.is_draft]
        return min(reversed(live), key=lambda t: _LIVE_FIRST.index(self.stage(t)), default=None)

    def differences(self, table: MonitoredTable, successor: MonitoredTable) -> list[str]:
        old, new = table.interface, successor.interface
        found = list(what_is_missing(old, new, None))
        for change in diff_shape(old, new, None):
            column = dotted(change.column)
            if isinstance(change, ColumnAdded):
                found.append(f"{column} is new")
            elif isinstance(change, TypeChanged) and change.shift is TypeShift.WIDENED:
                found.append(f"{column} is {change.after} and not {change.before}")
            elif isinstance(change, FactChanged) and change.fact in _MEANINGS and change.after:
                found.append(f"the {change.fact.value} of {column} is {change.after}")
        return found

    @property
    def retiring(self) -> list[TableHealth]:
        dated = [
            found
            for found in self.health.tables
            if self.stage(found.table) in ("deprecated", "overdue")
        ]
        return sorted(dated, key=lambda found: found.table.interface.deprecation_date or date.max)

    @property
    def model_coverage(self) -> Share | None:
        graph = self.readership.graph
        if graph is None:
            return None
        nodes = graph.nodes.values()
        own = [n for n in nodes if n.kind is NodeKind.MODEL and n.package == graph.project]
        contracted = {node.name for node in own if node.id in self.by_node}
        return Share(len(contracted), len({node.name for node in own}))

    def timeline(self, table: MonitoredTable) -> list[TimelineEntry]:
        entries = self.changes_of(table)[::-1]
        releases = []
        for found in self._versions[table.is_model, _family(table)]:
            major = _major(found.table.contract.version)
            since = next((e.day for e in entries if _major(e.version) == major), None)
            releases.append(TimelineEntry(found, self.stage(found.table), since))
        return releases

    def stage(self, table: MonitoredTable) -> str:
        ends, version = table.interface.deprecation_date, table.interface.version
        if ends or table.contract.status == "deprecated":
            return "overdue" if ends and ends < self.today else "deprecated"
        if table.contract.is_draft:
            return "draft"
        if version == table.latest_version:
            return "latest" if version else table.contract.status or "active"
        is_newer = version_order(version) > version_order(table.latest_version)
        return "next" if is_newer else "older"

    def changes_of(self, table: MonitoredTable) -> list[ChangelogEntry]:
        return self._changes.get(table.contract.id, [])

    def table_of(self, entry: ChangelogEntry) -> MonitoredTable | None:
        """The page that a changelog entry belongs on."""
        tables = self._by_contract.get(entry.contract, [])
        same = (t for t in tables if _major(t.contract.version) == _major(entry.version))
        return next(same, tables[-1] if tables else None)

    def siblings(self, table: MonitoredTable) -> list[MonitoredTable]:
        """The other tables of the same contract file."""
        tables = self._by_contract[table.contract.id]
        return [t for t in tables if t.contract is table.contract and t is not table]

    def guide_for(self, table: MonitoredTable) -> str | None:
        """The way on from this version, or else the way to it."""
        keys = [found.table.key for found in self._versions[table.is_model, _family(table)]]
        onward = keys[keys.index(table.key) + 1 :][:1] if self.successor(table) else []
        return next((self.guides[k] for k in (*onward, table.key) if k in self.guides), None)

    @cached_property
    def _versions(self) -> Mapping[tuple[bool, str], list[TableHealth]]:
        families: dict[tuple[bool, str], list[TableHealth]] = {}
        for found in sorted(
            self.health.tables, key=lambda t: version_order(t.table.interface.version)
        ):
            families.setdefault((found.table.is_model, _family(found.table)), []).append(found)
        return families

    @cached_property
    def _by_contract(self) -> Mapping[str, list[MonitoredTable]]:
        tables: dict[str, list[MonitoredTable]] = {}
        for found in self.health.tables:
            tables.setdefault(found.table.contract.id, []).append(found.table)
        return tables

    @cached_property
    def _changes(self) -> Mapping[str, list[ChangelogEntry]]:
        changes: dict[str, list[ChangelogEntry]] = {}
        for entry in self.changelog or ():
            changes.setdefault(entry.contract, []).append(entry)
        return changes


def needs_attention(health: TableHealth) -> bool:
    """A table that has never run is news to nobody."""
    return bool(troubles(health) or missed_levels(health))


def troubles(health: TableHealth) -> list[CheckHealth]:
    """What is broken, or else one check for each reason why results have stopped coming."""
    silent = {c.reason: c for c in reversed(health.in_state(State.UNKNOWN)) if c.at}
    return [*health.in_state(State.FAIL), *health.in_state(State.WARN)] or [*silent.values()][::-1]


def missed_levels(health: TableHealth) -> list[Attainment]:
    return [level for level in health.service_levels if level.met is False]


def domain_of(table: MonitoredTable) -> str:
    return table.contract.domain or NO_DOMAIN


def enforced(standing: TableGroup) -> Share:
    watches = [watch for found in standing.tables for watch in found.table.watches]
    return Share(sum(not watch.enforcement.gap for watch in watches), len(watches))


def documented(standing: TableGroup) -> Share:
    columns = [column for found in standing.tables for column in found.table.interface.columns]
    return Share(sum(bool(column.description) for column in columns), len(columns))


def fields(table: MonitoredTable) -> list[Field]:
    return fields_of(table.interface, table.types)


def fields_of(table: Interface, types: Mapping[str, str]) -> list[Field]:
    """`types` are the warehouse's, for the columns where that is known."""
    guarantees = [promise.guarantee for promise in table.promises]
    keys = {path for g in guarantees if isinstance(g, PrimaryKey) for path in columns_of(g)}
    required = keys | {g.column for g in guarantees if isinstance(g, NotNull)}

    def type_of(path: ColumnPath, column: Column) -> str:
        if column.children and column.type:
            return column.type.kind.value
        return (len(path) == 1 and types.get(path[0])) or str(column.type or "")

    return [
        Field(dotted(path), type_of(path, column), column, path in keys, path in required)
        for path, column in table.walk()
    ]


def promise_rows(health: TableHealth) -> list[tuple[PromiseChecks, State, str | None]]:
    """Each promise with its state and the reason for it. Breaches come first, gaps last."""
    checks = {check.check.name: check for check in health.checks}
    rows = []
    for watch in health.table.watches:
        own = [checks[name] for name in watch.checks]
        state = health.state_of(watch)
        rows.append((watch, state, next((c.note for c in own if c.state is state), None)))
    return sorted(
        rows, key=lambda row: (row[1] is State.UNKNOWN and not row[0].checks, row[1].rank)
    )


def _family(table: MonitoredTable) -> str:
    return table.interface.name if table.is_model else table.key


def _major(version: str | None) -> int | None:
    parsed = parse_version(version)
    return max(parsed.major, 1) if parsed else None
