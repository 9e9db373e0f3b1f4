"""A contract as Data Contract Specification 1.2.1."""

import json

from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.writing import facts
from dbt_contracts_gen.contracts.writing.exported import Data, Exported, filled
from dbt_contracts_gen.contracts.writing.layout import Layout
from dbt_contracts_gen.contracts.writing.leftovers import Leftovers
from dbt_contracts_gen.contracts.writing.odcs_servers import server_facts
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model import types as t
from dbt_contracts_gen.model.contract import Contract, Server
from dbt_contracts_gen.model.interface import Column, Interface, Owner
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.yamlio.dumping import yaml_document

_EXACT_WORDS = {t.FLOAT: "float", t.TIMESTAMP_TZ: "timestamp_tz", t.INTEGER: "integer"}
_WORDS = {
    t.Kind.INTEGER: "bigint",
    t.Kind.DECIMAL: "decimal",
    t.Kind.FLOAT: "double",
    t.Kind.BOOLEAN: "boolean",
    t.Kind.DATE: "date",
    t.Kind.TIME: "time",
    t.Kind.TIMESTAMP: "timestamp_ntz",
    t.Kind.BINARY: "bytes",
    t.Kind.JSON: "json",
    t.Kind.ARRAY: "array",
    t.Kind.MAP: "map",
    t.Kind.STRUCT: "object",
}
# The key that holds each level's value, and the one that names its column.
_LEVEL_KEYS = {
    "availability": ("percentage", None),
    "retention": ("period", "timestampField"),
    "latency": ("threshold", "sourceTimestampField"),
    "freshness": ("threshold", "timestampField"),
    "frequency": ("interval", None),
    "support": ("responseTime", None),
    "backup": ("interval", None),
}


def write_dcs(contract: Contract, documents: Documents | None = None) -> Exported:
    """With `documents`, whatever else the contract's file says is carried over."""
    leftovers = Leftovers(contract, documents)
    terms, owner = contract.terms, contract.owner or Owner()
    rest = filled(description=leftovers.of_contract("description", "description"))
    rest |= leftovers.of_contract("contract")
    document = filled(
        dataContractSpecification="1.2.1",
        id=contract.id,
        info=filled(
            title=contract.title or contract.id,
            version=contract.version or facts.DEFAULT_VERSION,
            status=contract.status,
            description=contract.description,
            domain=contract.domain,
            owner=owner.name,
            contact=filled(name=owner.contact, email=owner.email, url=owner.url),
        ),
        tags=contract.tags,
        servers={server.name: _server(server, leftovers) for server in contract.servers},
        terms=filled(
            usage=terms.get("usage"),
            limitations=terms.get("limitations"),
            billing=terms.get("billing"),
            policies=json.loads(terms.get("policies", "null")),
            noticePeriod=facts.iso_period(contract.notice_period),
        ),
        models={
            i.logical_name or i.name: _model(i, contract, leftovers) for i in contract.interfaces
        },
        servicelevels=_service_levels(contract, leftovers),
        config=leftovers.keep(contract.id, rest, "config"),
    )
    return Exported(yaml_document(document), tuple(dict.fromkeys(leftovers.notes)))


def _server(server: Server, leftovers: Leftovers) -> Data:
    written = server_facts(server, leftovers)
    if isinstance(roles := written.get("roles"), list):
        written["roles"] = [{"name": role.get("role"), **role} for role in roles]
    return {"type": server.type, **written}


def _service_levels(contract: Contract, leftovers: Leftovers) -> Data:
    levels: Data = {}
    for level, element in facts.service_levels(contract):
        value_key, column_key = _LEVEL_KEYS.get(level.name, ("value", None))
        if level.name in levels:
            note = f"left out: a second {level.name}, {level.text}; the specification holds one"
            leftovers.notes.append(f"{element or contract.id}: {note}")
            continue
        text = level.text if level.percent is None else f"{level.percent.normalize():f}%"
        description = leftovers.written_at(level.location).get("description")
        entry = {value_key: text, column_key or "element": element, "description": description}
        levels[level.name] = filled(**entry, cron=level.cron) | facts.end_of(level, contract)
    return levels


def _model(interface: Interface, contract: Contract, leftovers: Leftovers) -> Data:
    layout = Layout(interface, contract, leftovers, has_enum=True)
    for reference in layout.references:
        flags = layout.columns[reference.columns[:1]].flags
        if len(reference.columns) > 1 or "references" in flags:
            layout.lose(reference)
        else:
            flags["references"] = layout.targets(reference)[0]
    key = layout.primary_key
    if len(key) == 1:
        layout.columns[key].flags["primaryKey"] = True
    keys = filled(alias=interface.alias) | facts.model_keys(layout, contract)
    rest = leftovers.of("model", interface.location)
    title, examples = rest.pop("businessName", None), rest.pop("examples", None)
    return filled(
        type="view" if interface.materialized == "view" else "table",
        title=title,
        description=interface.description,
        tags=interface.tags,
        config=filled(dbt=keys) | leftovers.keep(interface.name, rest, "config"),
        primaryKey=[layout.name_of(name) for name in key] if len(key) > 1 else None,
        fields=_fields((), interface.columns, layout, leftovers),
        quality=layout.quality,
        examples=examples or facts.example_rows(layout),
    )


def _fields(
    parent: p.ColumnPath, columns: tuple[Column, ...], layout: Layout, leftovers: Leftovers
) -> Data:
    return {
        column.logical_name or column.name: _field(
            (*parent, column.name), column, layout, leftovers
        )
        for column in columns
    }


def _field(path: p.ColumnPath, column: Column, layout: Layout, leftovers: Leftovers) -> Data:
    own = layout.columns[path]
    spelled, portable = _type(column)
    # The specification's bounds are numbers, so a date's go in the config.
    dated = {key: item for key, item in own.limits.items() if "imum" in key and type(item) is str}
    keys = filled(name=column.logical_name and column.name)
    keys |= facts.key_data(layout.column_keys(path, column))
    config = filled(physicalType=column.written_type, portableType=portable, limits=dated)
    config |= facts.column_extras(column) | filled(dbt=keys)
    rest = leftovers.of("field", column.location, used=[*config, *spelled])
    options_at = column.location and column.location.child("logicalTypeOptions")
    rest |= leftovers.of("options", options_at, used=[*spelled, *own.limits])
    title, examples = rest.pop("businessName", None), rest.pop("examples", None)
    config |= leftovers.keep(f"{layout.interface.name}.{p.dotted(path)}", rest, "config")
    return filled(
        **spelled,
        title=title,
        description=column.description,
        **own.flags,
        **{key: value for key, value in own.limits.items() if key not in dated},
        pii=facts.stated_pii(column),
        classification=column.classification,
        tags=column.tags,
        deprecated=(column.deprecated and not column.keys.deprecation_date) or None,
        examples=examples,
        quality=own.quality,
        config=config,
        **_inside(column, _fields(path, column.children, layout, leftovers)),
    )


def _inside(column: Column, parts: Data) -> Data:
    if p.KEYS in parts or (p.ITEMS in parts and column.type and column.type.kind is t.Kind.MAP):
        return {"keys": parts.get(p.KEYS), "values": parts.get(p.ITEMS)}
    return {"items": parts[p.ITEMS]} if p.ITEMS in parts else {"fields": parts}


def _type(column: Column) -> tuple[Data, str | None]:
    """The specification's nearest words, and the exact type if they mean another."""
    type_ = column.type
    if type_ is None:
        return {}, None
    if type_.kind is t.Kind.DECIMAL:
        return filled(type="decimal", precision=type_.precision, scale=type_.scale), None
    nearest = replace(type_, precision=None)
    if type_.kind is t.Kind.INTEGER and (type_.bits or 64) < 32:
        nearest = t.INTEGER
    word = _EXACT_WORDS.get(nearest) or _WORDS.get(type_.kind, "string")
    is_exact = type_ in _EXACT_WORDS or parse_type(word, None) == type_
    has_parts = column.children and type_.kind in t.NESTED_KINDS
    return {"type": word}, None if is_exact or has_parts else facts.portable_type(type_)
