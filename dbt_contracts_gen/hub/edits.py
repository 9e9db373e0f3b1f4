"""A contract as it would be published, and whether the hub has another under its version."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from hashlib import sha256
from typing import NamedTuple

from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.writing.odcs import write_odcs
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.contents import Contents
from dbt_contracts_gen.hub.layout import Table
from dbt_contracts_gen.hub.releases import changes_between, read_release
from dbt_contracts_gen.model.consumer import HUB
from dbt_contracts_gen.model.contract import Contract, Server, Standard
from dbt_contracts_gen.model.extension import SourceKeys
from dbt_contracts_gen.model.interface import Interface, Role
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.system.files import FileTree, read_text


class Release(NamedTuple):
    table: Table
    text: bytes
    source: Contract

    def read(self, project: str) -> Contract:
        """As a subscriber will."""
        table, path = self.table, HUB + layout.contract_file(project, self.table)
        return read_release(self.text, path, table.name, table.version, table)


class Address(NamedTuple):
    database: str | None
    schema: str | None
    table: str


def stated_address(contract: Contract, table: Interface) -> Address:
    """For a table that neither dbt nor a migration makes."""
    stated: list[SourceKeys | Server] = list(contract.servers[:1])
    if isinstance(table.keys.source, SourceKeys):
        stated.insert(0, table.keys.source)
    return Address(
        next(filter(None, (one.database for one in stated)), None),
        next(filter(None, (one.schema for one in stated)), None),
        (table.alias or table.name).rpartition(".")[2],
    )


def publishable(
    contracts: Sequence[Contract], notes: list[str]
) -> Iterator[tuple[Contract, list[Interface]]]:
    """A name stands for one table: the model, if a source is called the same."""
    tables = (table for contract in contracts for table in contract.interfaces)
    models, taken = {table.name for table in tables if table.role is Role.MODEL}, set()
    for contract in contracts:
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


def self_contained(contract: Contract, tree: FileTree, documents: Documents) -> bytes:
    if contract.standard in (Standard.DCS, Standard.ODCS) and not contract.includes:
        return (read_text(tree, contract.file) or "").replace("\r\n", "\n").encode()
    return write_odcs(contract, documents).text.encode()


def release_of(contract: Contract, table: Interface, text: bytes) -> Release:
    """With only what the contract itself says of the table."""
    digest, owner = sha256(text).hexdigest()[:16], table.owner or contract.owner
    # A schema has no version number, so its content stands for one.
    version = re.sub(r"\A\W|[^\w.+-]", "_", (contract.version or digest)[:100], flags=re.ASCII)
    dated = ((column.name, column.keys.deprecation_date) for column in table.columns)
    entry = Table(
        name=table.name,
        version=table.version,
        table=table.name,
        is_deprecated=contract.status in ("deprecated", "retired"),
        owner=(owner.name or owner.email) if owner else None,
        contract=f"{version}{'' if table.keys.version is None else f'+v{table.version}'}.yaml",
        contract_version=contract.version,
        digest=digest,
        deprecation_date=table.deprecation_date,
        deprecated_columns={name: day for name, day in dated if day},
    )
    return Release(entry, text, contract)


def edits_of(release: Release, contents: Contents, project: str, today: date) -> Iterator[str]:
    """Dates, status and addresses are listed apart, so they may change within a version."""
    if contents.tree.read(layout.contract_file(project, release.table)) in (None, release.text):
        return
    published, now = contents.contract(project, release.table), release.read(project)
    for finding in changes_between(replace(published, servers=now.servers), now, today):
        if finding.bump is not Bump.NONE:
            yield finding.message
