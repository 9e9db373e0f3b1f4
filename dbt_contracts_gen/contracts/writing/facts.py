"""What both writers say the same way: `dbt` keys, types, example rows and service levels."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from msgspec import Struct, structs

from dbt_contracts_gen.contracts.formats.common import is_pii, major_of
from dbt_contracts_gen.contracts.writing.exported import Data, filled, plain
from dbt_contracts_gen.contracts.writing.layout import Layout
from dbt_contracts_gen.model.contract import Contract, ServiceLevel
from dbt_contracts_gen.model.durations import format_duration
from dbt_contracts_gen.model.interface import Column, Interface, Role
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.promises import Freshness
from dbt_contracts_gen.model.types import DataType, Kind

DEFAULT_VERSION = "1.0.0"


def key_data(value: Any) -> Any:
    """`dbt` keys as plain data, without those that are at their default."""
    if isinstance(value, Struct):
        pairs = ((field, getattr(value, field.name)) for field in structs.fields(value))
        return {field.name: key_data(item) for field, item in pairs if item != field.default}
    if isinstance(value, tuple):
        return [key_data(item) for item in value]
    return value.isoformat() if isinstance(value, date) else value


def model_keys(layout: Layout, contract: Contract) -> Data:
    """The interface's own keys, and those that its other facts need."""
    interface = layout.interface
    keys: Data = key_data(structs.replace(interface.keys, rules=tuple(layout.rules)))
    is_model = interface.role is Role.MODEL
    major = major_of(contract.version or DEFAULT_VERSION, Location(contract.file), [])
    version = interface.version or ""
    tidied = re.sub(r"[^A-Za-z0-9_]+", "_", interface.logical_name or interface.name)
    is_unusual = bool(version) == bool(interface.keys.in_place)
    needed = filled(
        name=interface.name if tidied != interface.name else None,
        version=int(version) if version.isdecimal() and int(version) != major else None,
        versioned=bool(version) if is_model and is_unusual else None,
        enforce=None if interface.enforced else False,
        source=None if is_model else re.sub(r"\W+", "_", contract.id),
        access=interface.access,
        group=interface.group,
        materialized=None if interface.materialized == "view" else interface.materialized,
        deprecation_date=key_data(interface.deprecation_date),
    )
    return needed | keys


def column_extras(column: Column) -> Data:
    return {f"{adapter}Type": text for adapter, text in column.adapter_types.items()}


def stated_pii(column: Column) -> bool | None:
    return None if column.pii == is_pii(None, column.tags) else column.pii


def portable_type(type_: DataType) -> str:
    """A spelling that means this type with no warehouse in mind."""
    match type_.kind:
        case Kind.FLOAT if type_.bits == 32:
            return "real"
        case Kind.INTEGER if type_.unsigned:
            return f"uint{type_.bits or 64}"
        case Kind.ARRAY if type_.item:
            return f"{portable_type(type_.item)}[{type_.length or ''}]"
        case Kind.MAP if type_.item and type_.key:
            return f"map({portable_type(type_.key)}, {portable_type(type_.item)})"
        case Kind.STRUCT if type_.fields:
            quoted = ((name.replace('"', '""'), inner) for name, inner in type_.fields)
            parts = (f'"{name}" {portable_type(inner)}' for name, inner in quoted)
            return f"struct({', '.join(parts)})"
        case _:
            return str(type_)


def example_rows(layout: Layout) -> list[Data]:
    return [
        {layout.name_of(name): plain(value) for name, value in row.items()}
        for row in layout.interface.examples
    ]


def iso_period(period: timedelta | None) -> str | None:
    if period is None:
        return None
    return f"PT{period.total_seconds():.15g}S" if period % timedelta(1) else f"P{period.days}D"


def service_levels(contract: Contract) -> Iterator[tuple[ServiceLevel, str | None]]:
    """Each level with its `table.column`. A freshness promise with no level gets one."""
    levels = list(contract.service_levels)
    for interface in contract.interfaces:
        for promise in interface.written_promises:
            if isinstance(fresh := promise.guarantee, Freshness) and not promise.where:
                text, age = format_duration(fresh.max_age), fresh.max_age
                level = ServiceLevel("freshness", text, age, None, interface.name, fresh.column)
                levels += [] if level in levels else [level]
    by_name = {interface.name: interface for interface in contract.interfaces}
    for level in levels:
        yield level, _element(by_name.get(level.model or ""), level.column)


def end_of(level: ServiceLevel, contract: Contract) -> Data:
    """The second column of a latency."""
    table = next((one for one in contract.interfaces if one.name == level.model), None)
    return filled(processedTimestampField=level.until and _element(table, level.until))


def _element(interface: Interface | None, name: str | None) -> str | None:
    if interface and name is None:
        return interface.logical_name or interface.name
    for column in interface.columns if interface else ():
        if interface and column.name == name:
            return f"{interface.logical_name or interface.name}.{column.logical_name or name}"
    return None
