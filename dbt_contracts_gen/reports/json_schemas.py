"""JSON Schemas of dcg.yml and of the `dbt` keys in a contract, for editors."""

import ast
import inspect
from collections.abc import Iterator
from copy import deepcopy
from itertools import pairwise
from textwrap import dedent
from typing import Any

import msgspec

from dbt_contracts_gen.contracts.schema import official_schema
from dbt_contracts_gen.model.contract import Standard
from dbt_contracts_gen.model.extension import ColumnKeys, ModelKeys
from dbt_contracts_gen.settings import Settings

Schema = dict[str, Any]
_DRAFT = "https://json-schema.org/draft/2019-09/schema"
_MODEL, _COLUMN = ({"$ref": f"#/$defs/{name}"} for name in ("ModelKeys", "ColumnKeys"))


def settings_schema() -> Schema:
    return {"$schema": _DRAFT, "$ref": "#/$defs/Settings", "$defs": _definitions(Settings)}


def keys_schema() -> Schema:
    definitions = _definitions(ModelKeys, ColumnKeys)
    return {"$schema": _DRAFT, "anyOf": [_MODEL, _COLUMN], "$defs": definitions}


def contract_schema(standard: Standard) -> Schema:
    """The standard's own schema, which also knows what goes under `dbt`."""
    schema = deepcopy(official_schema(standard))
    schema["$defs"] |= _definitions(ModelKeys, ColumnKeys)
    if standard is Standard.ODCS:
        schema["$defs"]["CustomProperty"] |= {
            "if": {"properties": {"property": {"const": "dbt"}}},
            "then": {"properties": {"value": {"anyOf": [_MODEL, _COLUMN]}}},
        }
        return schema
    model = schema["properties"]["models"]["additionalProperties"]["properties"]
    field = model["fields"]["additionalProperties"]["properties"]
    schema["properties"]["config"] = {"properties": {"dbt": _MODEL}}
    model["config"]["properties"]["dbt"] = _MODEL
    field["config"]["properties"]["dbt"] = _COLUMN
    return schema


def _definitions(*roots: type) -> Schema:
    _, definitions = msgspec.json.schema_components(roots)
    for struct in {found for root in roots for found in _structs(msgspec.inspect.type_info(root))}:
        properties = definitions[struct.__name__].get("properties", {})
        names = {field.name: field.encode_name for field in msgspec.structs.fields(struct)}
        for name, text in _field_docs(struct):
            field = properties[names[name]]
            field["description"] = text
            if "prefixItems" in field:  # the older drafts' spelling, which editors know best
                field["items"] = field.pop("prefixItems")
    return definitions


def _structs(info: Any) -> Iterator[type[msgspec.Struct]]:
    if isinstance(info, msgspec.inspect.StructType):
        yield info.cls
    parts = [field.type for field in getattr(info, "fields", ())] + list(getattr(info, "types", ()))
    parts += (
        getattr(info, key) for key in ("type", "item_type", "value_type") if hasattr(info, key)
    )
    for part in parts:
        yield from _structs(part)


def _field_docs(struct: type) -> Iterator[tuple[str, str]]:
    """The string under each field, which Python itself throws away."""
    for ancestor in struct.__mro__:
        if ancestor.__module__.startswith("dbt_contracts_gen"):
            definition = ast.parse(dedent(inspect.getsource(ancestor))).body[0]
            for pair in pairwise(getattr(definition, "body", ())):
                match pair:
                    case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(str(text))):
                        yield name, " ".join(text.split())
