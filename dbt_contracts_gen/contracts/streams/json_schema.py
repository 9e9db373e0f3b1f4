"""A JSON Schema as the table that its objects fill."""

import json
import posixpath
from collections.abc import Mapping
from typing import Any

from dbt_contracts_gen.contracts.formats import common
from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.formats.table import (
    TableBuilder,
    column_keys,
    distinct_columns,
    read_limits,
    typed_values,
)
from dbt_contracts_gen.contracts.streams.topic import Topic
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model import types as t
from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.interface import Column
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.types import DataType, Kind

_TYPES = {"string": t.TEXT, "integer": t.BIGINT, "number": t.DOUBLE, "boolean": t.BOOLEAN}
_FORMATS = {
    ("string", "date"): t.DATE,
    ("string", "time"): t.TIME,
    ("string", "date-time"): t.TIMESTAMP_TZ,
    ("integer", "int32"): t.INTEGER,
    ("number", "float"): t.FLOAT,
}
_DRAFTS = (
    "https://json-schema.org/draft/2019-09/schema",
    "http://json-schema.org/draft-07/schema#",
    "http://json-schema.org/draft-04/schema#",
)
_VALUE_WORDS = ((bool, "boolean"), (int, "integer"), (float, "number"), (str, "string"))


def read_json_schema(root: ContractNode, documents: Documents) -> Contract:
    _refuse_invalid(root)
    stem = posixpath.splitext(posixpath.basename(root.at.file))[0].removesuffix(".schema")
    topic = Topic(stem.removesuffix("-value"), root)
    columns = _Columns(topic.table, documents)
    row, _ = columns.flatten(root, 0)
    topic.table.columns = columns.members(row, (), (root.at,))
    return topic.contract(Standard.JSON_SCHEMA, row.prose("description"))


def _refuse_invalid(root: ContractNode) -> None:
    """Files often name one draft and use another's words, so each is tried."""
    from jsonschema_rs import ValidationError, meta

    document, errors = json.loads(json.dumps(root.data)), []
    # The older drafts would pass over whatever `$defs` holds.
    for draft in _DRAFTS[:1] if "$defs" in document else _DRAFTS:
        try:
            return meta.validate(document | {"$schema": draft})
        except ValidationError as error:
            errors.append(error)
    at, fix = root.at.child(*errors[0].instance_path), "compare it with JSON Schema's reference"
    raise DcgError(f"not a valid JSON Schema: {errors[0].message[:200]}", fix, at)


def _child(node: ContractNode, key: str) -> ContractNode:
    """`true` is the schema that allows anything."""
    return node.optional(key) if isinstance(node.data.get(key), bool | list) else node.child(key)


def _type_words(node: ContractNode) -> list[str]:
    if "type" in node.data:
        return list(node.words("type"))
    if values := _values(node):
        found = (next((w for k, w in _VALUE_WORDS if isinstance(v, k)), None) for v in values)
        others = ("null" if value is None else "object" for value in values)
        return list(dict.fromkeys(word or other for word, other in zip(found, others, strict=True)))
    return [
        word for key, word in (("properties", "object"), ("items", "array")) if key in node.data
    ]


def _values(node: ContractNode) -> list[Any]:
    return [node.data["const"]] if "const" in node.data else node.items("enum")


def _joined(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    joined = {**first, **second}
    if all(isinstance(part.get("properties"), dict) for part in (first, second)):
        joined["properties"] = first["properties"] | second["properties"]
    if all(isinstance(part.get("required"), list) for part in (first, second)):
        joined["required"] = first["required"] + second["required"]
    return joined


class _Columns:
    def __init__(self, table: TableBuilder, documents: Documents) -> None:
        self.table = table
        self.documents = documents

    def flatten(self, node: ContractNode, depth: int) -> tuple[ContractNode, bool]:
        """The node with `$ref`, `allOf` and a choice of null resolved, and whether it had one."""
        if depth > 20:
            raise DcgError("the schema leads back to itself", "break the circle of `$ref`", node.at)
        node, nullable = self.documents.resolve(node), False
        parts = list(node.listed("allOf"))
        for key in ("anyOf", "oneOf"):
            choices = [part for part in node.listed(key) if part.words("type") != ("null",)]
            nullable |= len(choices) < len(node.items(key))
            parts += choices if len(choices) == 1 else []
        for part in parts:
            flat, part_is_nullable = self.flatten(part, depth + 1)
            base = ContractNode(flat.data, flat.inherited.at if flat.inherited else flat.at)
            node = ContractNode(_joined(flat.data, node.data), node.at, node.inherited or base)
            nullable |= part_is_nullable
        return node, nullable

    def members(
        self, node: ContractNode, parent: p.ColumnPath, within: tuple[Location, ...]
    ) -> tuple[Column, ...]:
        properties, required = node.child("properties"), node.words("required")
        columns = [
            self.column(_child(properties, name), (*parent, name), name in required, within)
            for name in properties.data
            if properties.data[name] is not False
        ]
        return distinct_columns(columns)

    def column(
        self, node: ContractNode, path: p.ColumnPath, required: bool, within: tuple[Location, ...]
    ) -> Column:
        node, nullable = self.flatten(node, 0)
        keys = column_keys(node.data.get("dbt"), node.place("dbt"))
        self.table.enter(path, keys, node.at)
        words = _type_words(node)
        if required and words and not nullable and "null" not in words:
            self.table.promise(p.NotNull(path), node.at)
        origin = node.inherited.at if node.inherited else node.at
        type_: DataType | None = t.JSON
        children: tuple[Column, ...] = ()
        if origin not in within:
            type_, children = self.shape(node, set(words) - {"null"}, path, (*within, origin))
        values = [value for value in _values(node) if value is not None]
        if values and type_ != t.JSON and not children:
            at = node.place("enum")
            self.table.promise(p.AllowedValues(path, typed_values(values, type_, at)), at)
        read_limits(node, path, type_, self.table)
        tags = node.words("tags") + node.words("confluent:tags")
        return Column(
            name=path[-1],
            type=type_,
            description=node.prose("description"),
            children=children,
            pii=common.is_pii(node.data.get("pii") is True or None, tags),
            classification=node.prose("classification"),
            tags=tags,
            deprecated=bool(node.flag("deprecated") or keys.deprecation_date),
            keys=keys,
            location=node.at,
        )

    def shape(
        self, node: ContractNode, words: set[str], path: p.ColumnPath, within: tuple[Location, ...]
    ) -> tuple[DataType | None, tuple[Column, ...]]:
        word = "number" if words == {"integer", "number"} else min(words, default="")
        if len(words) != 1 and words != {"integer", "number"}:
            return t.JSON, ()
        if word in _TYPES:
            return _FORMATS.get((word, node.prose("format") or ""), _TYPES[word]), ()
        if word == "object" and node.data.get("properties"):
            children = self.members(node, path, within)
            return common.nested_type(Kind.STRUCT, children), children
        key, kind = ("items", Kind.ARRAY) if word == "array" else ("additionalProperties", Kind.MAP)
        if not _child(node, key).data:
            return t.JSON, ()
        item = self.column(_child(node, key), (*path, p.ITEMS), True, within)
        return common.nested_type(kind, (item,)), (item,)
