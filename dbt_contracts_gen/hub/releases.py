"""A contract as the hub keeps it: one file that needs no other, and never changes."""

from datetime import date

from dbt_contracts_gen.compare.contracts import diff_agreement
from dbt_contracts_gen.compare.models import diff_models
from dbt_contracts_gen.contracts.reading import read_contract
from dbt_contracts_gen.hub.layout import Pin
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.interface import NO_MODEL_KEYS, Column, Interface, Role
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.rules import Context, judge


class _OneFile:
    """A `FileTree` in which a `$ref` finds no other file."""

    def __init__(self, path: str, data: bytes) -> None:
        self._path, self._data = path, data

    def read(self, path: str) -> bytes | None:
        return self._data if path == self._path else None

    def files_under(self, path: str) -> list[str]:
        return []

    def holds(self, path: str) -> bool:
        return True


def read_release(data: bytes, file: str, name: str, version: str | None, pin: Pin) -> Contract:
    """With the table of that name alone, and with the pin's dates in place of the file's."""
    if not file.endswith(".yaml"):  # other endings would start a compiler
        raise DcgError("a published contract is a .yaml file", "publish it again", Location(file))
    contract = read_contract(_OneFile(file, data), file)
    table = next((table for table in contract.interfaces if table.name == name), None)
    if table is None:
        raise DcgError(f"the contract has no table {name}", "restore the file", Location(file))
    columns = tuple(_dated(one, pin.deprecated_columns.get(one.name)) for one in table.columns)
    table = replace(
        table,
        version=version,
        columns=columns,
        role=Role.MODEL,
        alias=pin.table,
        schema=pin.schema,
        database=pin.database,
        deprecation_date=pin.deprecation_date,
        keys=NO_MODEL_KEYS,
        access=None,
        group=None,
        materialized=None,
    )
    levels = tuple(level for level in contract.service_levels if level.model in (None, name))
    return replace(contract, interfaces=(table,), service_levels=levels, status=None, remarks=())


def _dated(column: Column, day: date | None) -> Column:
    heir = column.keys.replaced_by if day else None
    keys = replace(column.keys, deprecation_date=day, replaced_by=heir)
    return replace(column, deprecated=bool(day), keys=keys)


def table_of(release: Contract) -> Interface:
    return release.interfaces[0]


def changes_between(old: Contract, new: Contract, today: date) -> tuple[Finding, ...]:
    changes = (*diff_models(old.interfaces, new.interfaces, None), *diff_agreement(old, new))
    return judge(changes, Context(today))
