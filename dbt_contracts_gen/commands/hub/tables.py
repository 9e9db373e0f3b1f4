"""This project's tables as the hub will list them, each with its contract in one file."""

from collections.abc import Mapping
from datetime import date
from functools import cache, partial

from dbt_contracts_gen.commands.health import current_health
from dbt_contracts_gen.compare.stored_tables import physical_name, stored_name
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.migrations import read_database
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.profiles import names_known_place
from dbt_contracts_gen.gate.expected import node_of
from dbt_contracts_gen.health.wiring import table_key
from dbt_contracts_gen.hub.edits import (
    Address,
    Release,
    publishable,
    release_of,
    self_contained,
    stated_address,
)
from dbt_contracts_gen.hub.layout import LastHealth
from dbt_contracts_gen.lifecycle.work import Refusal
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.database import Database, TableName
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.interface import Interface, Role
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.policy.needs import published_versions
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.yamlio.data import as_mapping


def production_manifest(project: Project, notes: list[str]) -> Manifest | None:
    """Subscribers' queries will name these addresses, so none may be a stand-in."""
    if project.manifest_file or not project.is_dbt:
        return project.manifest_if_dbt
    parser = project.production_parser()
    outputs, target = parser.targets_in(project.tree)[0], parser.profile.target
    if project.contracts and not names_known_place(as_mapping(outputs.get(target))):
        cause = f"the dbt profile does not say where the target `{target}` puts its tables"
        raise DcgError(cause, "set the variables that it needs, or pass production's --manifest")
    if project.contracts and not parser.target:
        notes.append(f"the addresses are the target {target}'s; for another's, set `check.target`")
    return parser.whole(project.tree)


def releases_of(
    project: Project, manifest: Manifest | None, health: Mapping[str, LastHealth], notes: list[str]
) -> list[Release]:
    versions = published_versions(project.contracts, project.latest_in_dbt)
    latest = {one.table.label for family in versions.values() for one in family if one.is_latest}
    addresses, found = _Addresses(project, manifest), []
    documents = Documents(project.tree, project.fetch)
    for contract, tables in publishable(project.contracts, notes):
        text = self_contained(contract, project.tree, documents)
        for table in tables:
            release = release_of(contract, table, text)
            entry = replace(
                release.table,
                is_latest=table.label in latest,
                health=health.get(table_key(contract, table)),
                **addresses.of(contract, table)._asdict(),
            )
            found.append(release._replace(table=entry))
    return sorted(found, key=lambda release: release.table.label)


def last_health(project: Project, today: date, history: str | None) -> dict[str, LastHealth]:
    """Of each table that has a result, by its name in the history."""
    if not (project.is_dbt and project.contracts):
        return {}
    health = current_health(project, today, history)
    until = today + health.period.stale_after
    return {
        found.table.key: LastHealth(found.state.value, found.last_run, until)
        for found in health.tables
        if found.last_run
    }


class _Addresses:
    def __init__(self, project: Project, manifest: Manifest | None) -> None:
        self._manifest, self._ties = manifest, project.settings.databases
        self._database = cache(partial(read_database, project.tree))

    def of(self, contract: Contract, table: Interface) -> Address:
        for tie in (tie for tie in self._ties if tie.covers(contract.file)):
            database = self._database(tie.migration_paths, tie.dialect)
            name = stored_name(contract, table, database)
            _refuse_dropped(contract, table, name, database)
            if name:
                return Address(None, name.schema or None, name.name)
        node = node_of(self._manifest, table) if self._manifest else None
        if node and node.enabled:
            return Address(node.database, node.schema, node.identifier or node.alias or node.name)
        if self._manifest and table.role is Role.MODEL:
            cause = f"dbt does not build {table.label}, so it has no address"
            raise DcgError(
                cause, "run `dcg generate`, or make its contract a draft", table.location
            )
        return stated_address(contract, table)


def _refuse_dropped(
    contract: Contract, table: Interface, name: TableName | None, database: Database
) -> None:
    """A waiver or a sign-off can let a migration through that leaves its contract behind."""
    if name:
        stored = database.tables[name]
        gone = {*map(str.lower, stored.removed_columns)} - {c.name.lower() for c in stored.columns}
        lost = [f"{table.name}.{c.name}" for c in table.columns if c.name.lower() in gone]
    else:
        names = {key.name.lower() for key in database.removed_tables}
        names -= {key.name.lower() for key in database.tables}
        lost = [table.name] * (physical_name(table).lower() in names)
    if lost:
        raise Refusal(
            f"Not published: {contract.file} promises {listed(lost)}, which a migration has"
            " dropped or renamed. Correct the contract, and give it a higher version."
        )
