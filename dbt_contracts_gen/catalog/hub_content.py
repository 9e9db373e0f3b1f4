"""What the pages of the whole hub's catalog show."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from msgspec import Struct

from dbt_contracts_gen.catalog.content import Field, fields_of
from dbt_contracts_gen.catalog.lineage import Box, Picture, laid_out
from dbt_contracts_gen.health.states import Health, State
from dbt_contracts_gen.health.tables import page_name
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.audit import audit_of_hub
from dbt_contracts_gen.hub.releases import table_of
from dbt_contracts_gen.hub.survey import Listed, Survey
from dbt_contracts_gen.model.audit import Audit, Row
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.usage import UsageReader

_SUBSCRIBER = "subscriber "  # no table's key has a space


class HubTable(Struct, frozen=True):
    listed: Listed
    contract: Contract
    owner: str
    stage: str
    state: State

    @property
    def key(self) -> str:
        return self.listed.key

    @property
    def page(self) -> str:
        return page_name(self.key.replace("/", "."))

    @property
    def interface(self) -> Interface:
        return table_of(self.contract)

    @property
    def address(self) -> str:
        table = self.listed.table
        return ".".join(filter(None, (table.database, table.schema, table.table)))

    @property
    def fields(self) -> list[Field]:
        return fields_of(self.interface, {})


@dataclass(frozen=True)
class HubCatalog:
    survey: Survey
    health: Health  # with no tables: the pages' frame takes its date from here
    project: str = "Hub"

    @property
    def today(self) -> date:
        return self.survey.today

    @cached_property
    def tables(self) -> Mapping[str, HubTable]:
        survey, found = self.survey, {}
        survey.contents.tree.load(layout.contract_file(*one) for one in survey.tables.values())
        for key, one in survey.tables.items():
            if contract := survey.contract(one):
                state = State(survey.state(one))
                found[key] = HubTable(one, contract, survey.owner(one), survey.stage(one), state)
        return found

    @cached_property
    def audit(self) -> Audit:
        _ = self.tables  # a contract that cannot be read is among the gaps
        return audit_of_hub(self.survey)

    @property
    def projects(self) -> Iterable[Row]:
        return next(listing.rows for listing in self.audit.listings if listing.key == "projects")

    @property
    def states(self) -> Counter[State]:
        return Counter(table.state for table in self.tables.values())

    @property
    def retiring(self) -> list[HubTable]:
        going = (t for t in self.tables.values() if t.stage in ("deprecated", "overdue"))
        return sorted(going, key=lambda table: table.listed.table.deprecation_date or date.max)

    def versions(self, table: HubTable) -> list[HubTable]:
        project, name = table.listed.project, table.listed.table.name
        every = (
            Listed(project, one).key for one in self.survey.contents.tables(project).versions(name)
        )
        return [self.tables[key] for key in every if key in self.tables]

    def readers(self, table: HubTable) -> Iterator[tuple[str, UsageReader, list[str]]]:
        """Each with its project, and with the table's columns that reach it."""
        names = [column.name for column in table.interface.columns]
        for link in self.survey.links_from(table.listed):
            for key, reader in link.usage.readers.items():
                columns = [n for n in names if key in link.usage.columns.get(n.lower(), ())]
                yield link.subscriber.name, reader, columns

    def picture(self, table: HubTable) -> Picture | None:
        return laid_out(table.key, _Neighbours(self, table))


class _Neighbours:
    """A subscriber stands for itself only where it publishes nothing that is built on the table."""

    def __init__(self, catalog: HubCatalog, table: HubTable) -> None:
        self._tables, self._survey, self._table = catalog.tables, catalog.survey, table

    def parents(self, key: str) -> list[str]:
        links = self._survey.links_to(self._tables[key].listed) if key in self._tables else ()
        return [
            link.listed.key for link in links if link.listed and link.listed.key in self._tables
        ]

    def readers(self, key: str) -> list[str]:
        found = []
        for link in (
            self._survey.links_from(self._tables[key].listed) if key in self._tables else ()
        ):
            feeds = [fed.key for fed in link.feeds if fed.key in self._tables]
            found += feeds or [_SUBSCRIBER + link.subscriber.name]
        return found

    def box(self, key: str) -> Box:
        if (table := self._tables.get(key)) is None:
            name = key.removeprefix(_SUBSCRIBER)
            return Box(name, self._survey.profiles[name].team, "consumer")
        if table is self._table:
            return Box(key, table.owner, "self", state=table.state)
        return Box(key, table.owner, "table", table.page, table.state)
