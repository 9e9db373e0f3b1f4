"""This project's tables as the hub will list them, each with its contract in one file."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from functools import cache, partial
from hashlib import sha256
from typing import NamedTuple

from dbt_contracts_gen.commands.health import current_health
from dbt_contracts_gen.compare.stored_tables import stored_name
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.migrations import read_database
from dbt_contracts_gen.contracts.writing.odcs import write_odcs
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.profiles import names_known_place
from dbt_contracts_gen.gate.expected import node_of
from dbt_contracts_gen.health.wiring import table_key
from dbt_contracts_gen.hub.layout import LastHealth, Table
from dbt_contracts_gen.model.contract import Contract, Server, Standard
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.extension import SourceKeys
from dbt_contracts_gen.model.interface import Interface, Role
from dbt_contracts_gen.policy.needs import published_versions
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.system.files import read_text
from dbt_contracts_gen.yamlio.data import as_mapping


class Release(NamedTuple):
    table: Table
    text: bytes
    source: Contract


class _Address(NamedTuple):
    database: str | None
    schema: str | None
    table: str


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
    for contract, tables in _published(project, notes):
        text = _self_contained(project, contract)
        digest = sha256(text).hexdigest()[:16]
        for table in tables:
            owner = table.owner or contract.owner
            dated = ((column.name, column.keys.deprecation_date) for column in table.columns)
            entry = Table(
                name=table.name,
                version=table.version,
                is_latest=table.label in latest,
                is_deprecated=contract.status in ("deprecated", "retired"),
                owner=(owner.name or owner.email) if owner else None,
                contract=_file_name(contract, table, digest),
                contract_version=contract.version,
                digest=digest,
                **addresses.of(contract, table)._asdict(),
                deprecation_date=table.deprecation_date,
                deprecated_columns={name: day for name, day in dated if day},
                health=health.get(table_key(contract, table)),
            )
            found.append(Release(entry, text, contract))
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


def _published(project: Project, notes: list[str]) -> Iterator[tuple[Contract, list[Interface]]]:
    """A name stands for one table: the model, if a source is called the same."""
    tables = (table for contract in project.contracts for table in contract.interfaces)
    models, taken = {table.name for table in tables if table.role is Role.MODEL}, set()
    for contract in project.contracts:
        if contract.is_draft:
            notes.append(f"{contract.file} is a draft, so it is not published")
            continue
        kept = []
        for table in contract.interfaces:
            if table.label in taken or (table.role is not Role.MODEL and table.name in models):
                notes.append(f"{table.label} in {contract.file} is left out: its name is taken")
            else:
                taken.add(table.label)
                kept.append(table)
        yield contract, kept


def _self_contained(project: Project, contract: Contract) -> bytes:
    if contract.standard in (Standard.DCS, Standard.ODCS) and not contract.includes:
        return (read_text(project.tree, contract.file) or "").replace("\r\n", "\n").encode()
    return write_odcs(contract, Documents(project.tree, project.fetch)).text.encode()


def _file_name(contract: Contract, table: Interface, digest: str) -> str:
    """A schema has no version number, so its content stands for one."""
    version = re.sub(r"\A\W|[^\w.+-]", "_", (contract.version or digest)[:100], flags=re.ASCII)
    return f"{version}{'' if table.keys.version is None else f'+v{table.version}'}.yaml"


class _Addresses:
    def __init__(self, project: Project, manifest: Manifest | None) -> None:
        self._manifest, self._ties = manifest, project.settings.databases
        self._database = cache(partial(read_database, project.tree))

    def of(self, contract: Contract, table: Interface) -> _Address:
        for tie in (tie for tie in self._ties if tie.covers(contract.file)):
            database = self._database(tie.migration_paths, tie.dialect)
            if name := stored_name(contract, table, database):
                return _Address(None, name.schema or None, name.name)
        node = node_of(self._manifest, table) if self._manifest else None
        if node and node.enabled:
            return _Address(node.database, node.schema, node.identifier or node.alias or node.name)
        if self._manifest and table.role is Role.MODEL:
            cause = f"dbt does not build {table.label}, so it has no address"
            raise DcgError(
                cause, "run `dcg generate`, or make its contract a draft", table.location
            )
        stated: list[SourceKeys | Server] = list(contract.servers[:1])
        if isinstance(table.keys.source, SourceKeys):
            stated.insert(0, table.keys.source)
        return _Address(
            next(filter(None, (one.database for one in stated)), None),
            next(filter(None, (one.schema for one in stated)), None),
            (table.alias or table.name).rpartition(".")[2],
        )
