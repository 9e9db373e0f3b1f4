"""Data Contract Specification 0.9 to 1.2.1."""

import json
from collections.abc import Iterator

from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.contracts.formats import common
from dbt_contracts_gen.contracts.formats.dcs_schema import embedded_models
from dbt_contracts_gen.contracts.formats.engines.reading import read_engine_checks
from dbt_contracts_gen.contracts.formats.examples import example_rows
from dbt_contracts_gen.contracts.formats.key_faults import key_faults
from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.contracts.formats.quality import engine_of, foreign_check, read_quality
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.formats.service_levels import dcs_levels
from dbt_contracts_gen.contracts.formats.table import (
    TableBuilder,
    column_keys,
    distinct_columns,
    read_limits,
    typed_values,
)
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model import types as t
from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.interface import NO_COLUMN_KEYS, Column, Interface, Owner
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.rules.lint.key_unread import unread_finding
from dbt_contracts_gen.rules.lint.primary_key_ambiguous import PRIMARY_KEY_AMBIGUOUS
from dbt_contracts_gen.rules.lint.recursive_type import RECURSIVE_TYPE

# Where the specification's word means something else than the same word in SQL.
_TYPES = {"timestamp": t.TIMESTAMP_TZ, "float": t.FLOAT, "null": t.TEXT}
_INNER_KEYS = {
    t.Kind.ARRAY: (("items", p.ITEMS),),
    t.Kind.MAP: (("keys", p.KEYS), ("values", p.ITEMS)),
}
# Keys that only some types read: those types, and the advice for any other.
_SHAPING_KEYS = {
    "fields": ((t.Kind.STRUCT, t.Kind.JSON, t.Kind.ARRAY), "give it `type: object`"),
    "items": ((t.Kind.ARRAY,), "give it `type: array`"),
    "keys": ((t.Kind.MAP,), "give it `type: map`"),
    "values": ((t.Kind.MAP,), "list allowed values under `enum`, or give it `type: map`"),
    "precision": ((t.Kind.DECIMAL,), "give it `type: decimal`, or remove it"),
    "scale": ((t.Kind.DECIMAL,), "give it `type: decimal`, or remove it"),
}


def read_dcs(root: ContractNode, documents: Documents) -> Contract:
    remarks: list[Finding] = []
    info, terms = root.child("info"), root.optional("terms")
    defaults = root.optional("config").child("dbt")
    is_embedded = "models" not in root.data and root.optional("schema").data
    holder = embedded_models(root.child("schema")) if is_embedded else root
    nodes = {name: documents.resolve(node) for name, node in holder.named("models")}
    tables = {
        name: _read_model(name, node, defaults, documents, remarks) for name, node in nodes.items()
    }
    common.link_references(tables)
    _read_old_quality(root, tables)
    remarks += _faults_elsewhere(root, documents)
    if root.data.get("schema") and not is_embedded:
        fix = "describe every table under `models`"
        remarks.append(unread_finding("schema", fix, root.place("schema")))
    if any(table.waiting for table in tables.values()):
        physical = {nodes[name].prose("physicalName") or name: one for name, one in tables.items()}
        read_engine_checks(physical | tables)
    levels = dcs_levels(root, tables)
    version, owner = info.text("version"), _owner(info)
    major = common.major_of(version, info.place("version"), remarks)

    def interface(name: str, node: ContractNode) -> Interface:
        keys_at = node.at.child("config", "dbt")
        closed = common.close_table(tables[name], name, node, keys_at, major, owner)
        rows = example_rows(_examples(root, name, node), tables[name])
        return replace(closed, examples=rows) if rows else closed

    period = terms.prose("noticePeriod") or defaults.prose("notice_period")
    policies = terms.data.get("policies")
    servers = root.optional("servers")
    return Contract(
        id=root.text("id") or info.prose("title") or root.at.file,
        version=version,
        file=root.at.file,
        standard=Standard.DCS,
        interfaces=tuple(interface(name, node) for name, node in nodes.items()),
        title=info.prose("title"),
        description=info.prose("description"),
        status=(info.prose("status") or "").lower() or None,
        owner=owner,
        domain=info.prose("domain") or root.prose("domain"),
        tags=root.words("tags"),
        terms=common.present(
            usage=terms.prose("usage"),
            limitations=terms.prose("limitations"),
            billing=terms.prose("billing"),
            policies=json.dumps(policies, sort_keys=True) if policies else None,
        ),
        notice_period=common.notice_period(period, terms.place("noticePeriod"), remarks),
        service_levels=levels,
        servers=tuple(common.read_server(name, servers.optional(name)) for name in servers.data),
        remarks=tuple(remarks),
    )


def _faults_elsewhere(root: ContractNode, documents: Documents) -> Iterator[Finding]:
    """In the definitions that other files hold, which `lint` does not open by itself."""
    for at, node in documents.borrowed.items():
        if at.file != root.at.file:
            is_model = at.path[-2:-1] == ("models",) or node.data.get("type") in ("table", "view")
            kind = "model" if is_model else "field"
            yield from key_faults(node.data, kind, at, is_dcs=True, slips_block=False)


def _owner(info: ContractNode) -> Owner | None:
    contact = info.optional("contact")
    name = info.prose("owner") or info.optional("owner").prose("name")
    owner = Owner(name, contact.prose("email"), contact.prose("url"), contact.prose("name"))
    return None if owner == Owner() else owner


def _examples(root: ContractNode, name: str, node: ContractNode) -> list[object]:
    own, old = node.data.get("examples"), root.data.get("examples")
    listed = [item for item in old if isinstance(item, dict)] if isinstance(old, list) else []
    before_1_1 = [item.get("data") for item in listed if item.get("model") == name]
    return (own if isinstance(own, list) else []) + before_1_1


def _read_old_quality(root: ContractNode, tables: dict[str, TableBuilder]) -> None:
    """Before 1.1.0, one block in another engine's language covered the whole contract."""
    quality = root.optional("quality")
    if not (root.data.get("quality") and tables):
        return
    first, check = next(iter(tables.values())), foreign_check(quality)
    if not quality.data:
        first.unread(root, "quality", "move these checks under the model that they are about")
    elif isinstance(check, p.Opaque) and engine_of(check):
        first.waiting.append((quality, p.Promise(check, location=quality.at)))
    else:
        first.promise(check, quality.at)


def _read_model(
    name: str,
    node: ContractNode,
    defaults: ContractNode,
    documents: Documents,
    remarks: list[Finding],
) -> TableBuilder:
    table = common.open_table(name, node.optional("config").child("dbt"), defaults, remarks)
    table.columns = _Fields(table, documents).members(node, (), ())
    if listed := node.words("primaryKey"):
        at = node.place("primaryKey")
        named = [(0, table.require(column, at).name, at) for column in listed]
        if stray := {part[1] for part in table.key_columns} - {part[1] for part in named}:
            message = f"{', '.join(sorted(stray))} is marked as a key but is not in this list"
            table.remark(PRIMARY_KEY_AMBIGUOUS, message, "declare the key in one place", at)
        table.key_columns = named
    read_quality(node, table)
    return table


class _Fields:
    def __init__(self, table: TableBuilder, documents: Documents) -> None:
        self.table = table
        self.documents = documents

    def members(
        self, node: ContractNode, parent: p.ColumnPath, within: tuple[Location, ...]
    ) -> tuple[Column, ...]:
        fields = node.named("fields")
        return distinct_columns([self.field(name, f, parent, within) for name, f in fields])

    def field(
        self, name: str, node: ContractNode, parent: p.ColumnPath, within: tuple[Location, ...]
    ) -> Column:
        """`within` holds the definitions that we are inside of, to notice one that holds itself."""
        node = self.documents.resolve(node)
        config = node.optional("config") if "config" in node.data else None
        keys = column_keys(config.data.get("dbt"), config.at.child("dbt")) if config else None
        keys = keys or NO_COLUMN_KEYS
        path = (*parent, keys.name or name)
        self.table.enter(path, keys, node.at)
        type_: t.DataType | None
        children: tuple[Column, ...]
        if node.inherited and node.inherited.at in within:
            message = f"{p.dotted(path)} holds its own definition, so it is stored as JSON"
            fix = "give it `type: json` in place of the `$ref`"
            self.table.remark(RECURSIVE_TYPE, message, fix, node.at)
            type_, children = t.JSON, ()
        else:
            within = (*within, node.inherited.at) if node.inherited else within
            type_, children = self.shape(node, path, within)
        if config and (portable := config.text("portableType")):
            type_ = parse_type(portable, None)
        self.promises(node, path, type_)
        if config:
            read_limits(config.optional("limits"), path, type_, self.table)
        tags = node.words("tags")
        return Column(
            name=path[-1],
            type=type_,
            written_type=config.prose("physicalType") if config else None,
            adapter_types=common.adapter_types(config.data) if config else {},
            logical_name=name if name != path[-1] else None,
            description=node.prose("description"),
            children=children,
            pii=common.is_pii(node.flag("pii"), tags),
            classification=node.prose("classification"),
            tags=tags,
            deprecated=bool(node.flag("deprecated") or keys.deprecation_date),
            keys=keys,
            location=node.at,
        )

    def shape(
        self, node: ContractNode, path: p.ColumnPath, within: tuple[Location, ...]
    ) -> tuple[t.DataType | None, tuple[Column, ...]]:
        word = node.text("type") or ("null" if "type" in node.data else None)
        if word is None:
            implied = {"fields": "object", "items": "array", "values": "map"}
            word = next((kind for key, kind in implied.items() if key in node.data), None)
        if word is None:
            return None, ()
        type_ = _TYPES.get(word.strip().lower()) or parse_type(word, None)
        children: tuple[Column, ...] = ()
        if type_.kind in (t.Kind.STRUCT, t.Kind.JSON):
            children = self.members(node, path, within)
        elif type_.kind is t.Kind.ARRAY and "items" not in node.data and "fields" in node.data:
            item = ContractNode({"fields": node.data["fields"]}, node.at)
            children = (self.field(p.ITEMS, item, path, within),)
        elif type_.kind in _INNER_KEYS:
            parts = [(key, step) for key, step in _INNER_KEYS[type_.kind] if node.data.get(key)]
            children = tuple(self.field(step, node.child(key), path, within) for key, step in parts)
        for key in sorted(_SHAPING_KEYS.keys() & node.data.keys()):
            kinds, fix = _SHAPING_KEYS[key]
            if node.data[key] and type_.kind not in (*kinds, t.Kind.OTHER):
                self.table.unread(node, key, fix)
        if children and type_.kind in t.NESTED_KINDS:
            return common.nested_type(type_.kind, children), children
        return common.with_digits(type_, node), children

    def promises(self, node: ContractNode, path: p.ColumnPath, type_: t.DataType | None) -> None:
        table = self.table
        if node.flag("required"):
            table.promise(p.NotNull(path), node.place("required"))
        if node.flag("unique"):
            table.promise(p.Unique((path,)), node.place("unique"))
        for key in ("primaryKey", "primary"):
            if node.flag(key) and len(path) == 1:
                table.key_columns.append((0, path[0], node.place(key)))
            elif node.flag(key):
                table.promise(p.Opaque("nested key", "true", path), node.place(key))
        if target := node.text("references"):
            table.promise(_reference(path, target, node), node.place("references"))
        if values := node.items("enum"):
            at = node.place("enum")
            table.promise(p.AllowedValues(path, typed_values(values, type_, at)), at)
        read_limits(node, path, type_, table)
        read_quality(node, table, path, type_)


def _reference(path: p.ColumnPath, target: str, node: ContractNode) -> p.Guarantee:
    model, _, column = target.strip().partition(".")
    if not column:
        fix = f"write `references: {model}.<column>`"
        raise DcgError(f"`{target}` names no column", fix, node.place("references"))
    if len(path) > 1 or "." in column:
        return p.Opaque("nested reference", target, path)
    return p.Reference(path, model, (column,))
