"""An ODCS table's properties: their types and their promises."""

import json

from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.contracts.formats import common
from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.contracts.formats.quality import read_quality
from dbt_contracts_gen.contracts.formats.table import (
    TableBuilder,
    column_keys,
    distinct_columns,
    read_limits,
    typed_values,
)
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model import types as t
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.interface import Column
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import DataType, Kind

# With no physical type and no format, the widest reading is the one that loses nothing.
_LOGICAL = {"integer": t.BIGINT, "timestamp": t.TIMESTAMP_TZ}
_FORMATS = {"f32": t.FLOAT, "f64": t.DOUBLE} | {
    f"{sign}{bits}": DataType(Kind.INTEGER, bits=bits, unsigned=sign == "u")
    for sign in "iu"
    for bits in (8, 16, 32, 64, 128)
}
_VECTOR_ITEMS = {"float64": t.DOUBLE, "int8": t.TINYINT, "uint8": t.SMALLINT, "binary": t.SMALLINT}


class Custom(ContractNode):
    """A `customProperties` list as the mapping that it stands for."""

    __slots__ = ("_places",)

    def __init__(self, owner: ContractNode) -> None:
        super().__init__(None, owner.at)
        self._places: dict[str, Location] = {}
        if isinstance(owner.data.get("customProperties"), dict):
            mapping = owner.child("customProperties")
            self.data, self.at = mapping.data, mapping.at
            return
        for entry in owner.listed("customProperties"):
            name = entry.prose("property") or ""
            if name == "dbt" and name in self.data:
                raise DcgError("the property `dbt` appears twice", "join the two", entry.at)
            self.data[name] = entry.data.get("value")
            self._places[name] = entry.at.child("value")

    def place(self, key: str) -> Location:
        return self._places.get(key, self.at)

    def json(self, key: str) -> str | None:
        return json.dumps(self.data[key], sort_keys=True) if self.data.get(key) else None


def required_name(node: ContractNode) -> str:
    if name := node.text("name") or node.text("physicalName"):
        return name
    raise DcgError("this entry has no name", "add `name:`", node.at)


class PropertyReader:
    def __init__(self, table: TableBuilder, server_type: str | None) -> None:
        self.table = table
        self.server_type = server_type

    def members(self, node: ContractNode, parent: p.ColumnPath) -> tuple[Column, ...]:
        members = node.listed("properties")
        return distinct_columns([self.column(required_name(m), m, parent) for m in members])

    def column(self, name: str, node: ContractNode, parent: p.ColumnPath) -> Column:
        custom, options = Custom(node), node.child("logicalTypeOptions")
        keys = column_keys(custom.data.get("dbt"), custom.place("dbt"))
        inner = name in (p.ITEMS, p.KEYS)
        path = (*parent, name if inner else keys.name or node.text("physicalName") or name)
        self.table.enter(path, keys, node.at)
        kind, children = self.children(node, path)
        type_ = common.with_digits(self.type_of(node, options, kind, children), custom, options)
        if portable := custom.text("portableType"):
            type_ = parse_type(portable, None)
        self.promises(node, options, custom, path, type_)
        read_limits(custom.optional("limits"), path, type_, self.table)
        for required in options.words("required"):
            found = (c.name for c in children if required in (c.logical_name, c.name))
            self.table.promise(p.NotNull((*path, next(found, required))), options.place("required"))
        if zone := options.prose("defaultTimezone"):
            keys = replace(keys, timezone=keys.timezone or zone)
        tags = node.words("tags")
        return Column(
            name=path[-1],
            type=type_,
            written_type=node.text("physicalType"),
            adapter_types=common.adapter_types(custom.data),
            logical_name=name if name != path[-1] else None,
            description=node.prose("description"),
            children=children,
            pii=common.is_pii(custom.flag("pii"), tags),
            classification=node.prose("classification"),
            tags=tags,
            deprecated=bool(node.flag("deprecated") or keys.deprecation_date),
            keys=keys,
            location=node.at,
        )

    def children(
        self, node: ContractNode, path: p.ColumnPath
    ) -> tuple[Kind | None, tuple[Column, ...]]:
        if node.data.get("items"):
            return Kind.ARRAY, (self.column(p.ITEMS, node.child("items"), path),)
        if node.data.get("map"):
            entry = node.child("map")
            parts = [
                (k, step) for k, step in (("key", p.KEYS), ("value", p.ITEMS)) if k in entry.data
            ]
            return Kind.MAP, tuple(self.column(step, entry.child(k), path) for k, step in parts)
        if not node.data.get("properties"):
            return None, ()
        if (node.text("logicalType") or "").lower() == "array":
            item = ContractNode({"properties": node.data["properties"]}, node.at)
            return Kind.ARRAY, (self.column(p.ITEMS, item, path),)
        return Kind.STRUCT, self.members(node, path)

    def type_of(
        self,
        node: ContractNode,
        options: ContractNode,
        kind: Kind | None,
        children: tuple[Column, ...],
    ) -> DataType | None:
        word = (node.text("logicalType") or "").strip().lower()
        text = node.text("physicalType")
        physical = self.physical(text, word) if text else None
        known = physical if physical and physical.kind is not Kind.OTHER else None
        if kind and (known is None or known.kind in t.NESTED_KINDS):
            return common.nested_type(kind, children) or known
        type_ = known or _logical(word, options) or physical
        zoned = options.flag("timezone")
        if type_ and type_.kind in (Kind.TIME, Kind.TIMESTAMP) and zoned is not None:
            return replace(type_, zoned=zoned or bool(known and known.zoned))
        return type_

    def physical(self, text: str, logical: str) -> DataType:
        """A size that the warehouse would supply by itself is not one that the contract gave."""
        anywhere, there = parse_type(text, None), parse_type(text, self.server_type)
        if anywhere.kind is Kind.DECIMAL and anywhere.precision is None:
            return replace(anywhere, precision=38, scale=0) if logical == "integer" else anywhere
        if anywhere.kind is Kind.INTEGER and there.kind is Kind.DECIMAL:
            return t.BIGINT
        return anywhere if anywhere.kind is Kind.TEXT and anywhere.length is None else there

    def promises(
        self,
        node: ContractNode,
        options: ContractNode,
        custom: ContractNode,
        path: p.ColumnPath,
        type_: DataType | None,
    ) -> None:
        table = self.table
        # isNullable and isUnique are ODCS 2's words, and live on in converted files.
        if node.flag("required") or node.flag("isNullable") is False:
            table.promise(p.NotNull(path), node.place("required"))
        if node.flag("unique") or node.flag("isUnique"):
            table.promise(p.Unique((path,)), node.place("unique"))
        if node.flag("primaryKey") and len(path) == 1:
            position = int(node.number("primaryKeyPosition") or 0)
            unranked = 10**6 if position < 0 or "primaryKeyPosition" not in node.data else position
            table.key_columns.append((unranked, path[0], node.place("primaryKey")))
        elif node.flag("primaryKey"):
            table.promise(p.Opaque("nested key", "true", path), node.place("primaryKey"))
        for holder in (node, options, custom):
            if holder.data.get("enum"):
                at = holder.place("enum")
                table.promise(p.AllowedValues(path, typed_values(_enum(holder), type_, at)), at)
        if options.data:
            read_limits(options, path, type_, table)
            if size := options.count("dimensions"):
                table.promise(p.Length(path, size, size), options.place("dimensions"))
        read_quality(node, table, path, type_)


def _logical(word: str, options: ContractNode) -> DataType | None:
    if word == "vector":
        item = _VECTOR_ITEMS.get(options.text("elementType") or "", t.FLOAT)
        return DataType(Kind.ARRAY, item=item)
    if word in ("integer", "number") and (sized := _FORMATS.get(options.text("format") or "")):
        return sized
    # ODCS 3.0 has no timestamp, so a date with hours in its format is one.
    if word == "date" and "hh" in (options.text("format") or "").lower():
        return t.TIMESTAMP_TZ
    return _LOGICAL.get(word) or (parse_type(word, None) if word else None)


def _enum(holder: ContractNode) -> list[object]:
    """Some converters store the list as JSON text."""
    value = holder.data["enum"]
    try:
        parsed = json.loads(value, parse_float=str) if isinstance(value, str) else None
    except (ValueError, RecursionError):
        parsed = None
    return parsed if isinstance(parsed, list) else holder.items("enum")
