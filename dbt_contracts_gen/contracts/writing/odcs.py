"""A contract as ODCS 3.1, or 3.2 if it holds a map or a deprecated column."""

import json
from typing import Any

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.writing import facts
from dbt_contracts_gen.contracts.writing.exported import Data, Exported, filled
from dbt_contracts_gen.contracts.writing.layout import Layout
from dbt_contracts_gen.contracts.writing.leftovers import Leftovers
from dbt_contracts_gen.contracts.writing.odcs_properties import (
    PropertyWriter,
    custom_properties,
    odcs_checks,
    take_descriptive,
)
from dbt_contracts_gen.contracts.writing.odcs_servers import odcs_server
from dbt_contracts_gen.model.contract import Contract, ServiceLevel
from dbt_contracts_gen.model.interface import Interface, Owner
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.yamlio.dumping import yaml_document

_LEVEL_NAMES = {"freshness": "latency", "latency": "processingLatency"}
_LEVEL_KEYS = ("description", "timestampField", "sourceTimestampField", "unlimited")


def write_odcs(contract: Contract, documents: Documents | None = None) -> Exported:
    """With `documents`, whatever else the contract's file says is carried over."""
    leftovers = Leftovers(contract, documents)
    document = odcs_document(contract, leftovers)
    return Exported(yaml_document(document), tuple(dict.fromkeys(leftovers.notes)))


def odcs_document(contract: Contract, leftovers: Leftovers) -> Data:
    types = [server.type for server in contract.servers]
    server_type = next((kind for kind in types if find_adapter(kind)), types[0] if types else None)
    tables = [
        PropertyWriter(
            Layout(interface, contract, leftovers, has_enum=False), leftovers, server_type
        )
        for interface in contract.interfaces
    ]
    schema = [_table(table, contract, leftovers) for table in tables]
    rest = leftovers.of_contract("contact", "info", "contact")
    rest = filled(contact=rest) | leftovers.of_contract("info", "info")
    rest |= leftovers.of_contract("terms", "terms") | leftovers.of_contract("contract")
    descriptive = take_descriptive(rest, "links")
    levels = list(facts.service_levels(contract))
    rest |= filled(servicelevels=_level_details(contract, leftovers))
    terms, owner = contract.terms, contract.owner or Owner()
    written_terms = leftovers.written_at(Location(contract.file, ("terms",)))
    custom = filled(
        billing=terms.get("billing"),
        policies=json.loads(terms.get("policies", "null")),
        noticePeriod=written_terms.get("noticePeriod") or facts.iso_period(contract.notice_period),
    )
    return filled(
        apiVersion="v3.2.0" if any(table.needs_3_2 for table in tables) else "v3.1.0",
        kind="DataContract",
        id=contract.id,
        name=contract.title,
        version=contract.version or facts.DEFAULT_VERSION,
        status=contract.status or "unspecified",
        domain=contract.domain,
        tags=contract.tags,
        description=filled(
            purpose=contract.description,
            usage=terms.get("usage"),
            limitations=terms.get("limitations"),
        ),
        team=filled(name=owner.name),
        support=_support(owner),
        servers=[odcs_server(server, leftovers) for server in contract.servers],
        schema=schema,
        slaProperties=[_level(level, element, leftovers) for level, element in levels],
        **descriptive,
        customProperties=custom_properties(
            leftovers.keep(contract.id, rest, "customProperties") | custom
        ),
    )


def _table(table: PropertyWriter, contract: Contract, leftovers: Leftovers) -> Data:
    layout = table.layout
    interface: Interface = layout.interface
    name = interface.logical_name or interface.name
    rest = leftovers.of("model", interface.location)
    descriptive = take_descriptive(rest, "title", "links")
    rows, written = facts.example_rows(layout), rest.pop("examples", None)
    # Rows that the file gives in one place stay as they were written.
    examples = written if written and "examples" not in contract.document else rows or written
    properties = table.members((), interface.columns)
    keys = facts.model_keys(layout, contract)
    kind = "view" if interface.materialized == "view" and "materialized" not in keys else "table"
    return filled(
        name=name,
        physicalName=None if "alias" in keys else interface.alias,
        physicalType=kind,
        description=interface.description,
        tags=interface.tags,
        **descriptive,
        customProperties=custom_properties(
            filled(dbt=keys, examples=examples) | leftovers.keep(name, rest, "customProperties")
        ),
        properties=properties,
        relationships=[
            {
                "from": [f"{name}.{layout.name_of(column)}" for column in reference.columns],
                "to": layout.targets(reference),
            }
            for reference in layout.references
            if len(reference.columns) > 1
        ],
        quality=odcs_checks(layout.quality),
    )


def _support(owner: Owner) -> list[Data]:
    channels = (
        owner.contact and {"channel": owner.contact},
        owner.email and {"channel": "email", "tool": "email", "url": f"mailto:{owner.email}"},
        owner.url and {"channel": "web", "url": owner.url},
    )
    return [channel for channel in channels if channel]


def _level(level: ServiceLevel, element: str | None, leftovers: Leftovers) -> Data:
    written = leftovers.written_at(level.location)
    column = written.get("timestampField") or written.get("sourceTimestampField")
    return filled(
        property=_LEVEL_NAMES.get(level.name, level.name),
        value=level.text,
        element=element or column,
        description=written.get("description"),
    )


def _level_details(contract: Contract, leftovers: Leftovers) -> Data:
    """Such as a backup's schedule, beside the one value that an ODCS service level holds."""
    details: dict[str, Any] = {}
    for level in contract.service_levels:
        written = leftovers.written_at(level.location)
        unsaid = (key for key in written if key not in _LEVEL_KEYS and written[key] != level.text)
        details[level.name] = {key: written[key] for key in unsaid} | facts.end_of(level, contract)
    return filled(**details)
