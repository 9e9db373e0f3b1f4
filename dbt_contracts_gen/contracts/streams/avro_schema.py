"""An Avro schema's JSON to its types, refusing what the specification forbids."""

import re
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.model.errors import DcgError, closest
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.wire import AvroField, AvroType

PRIMITIVES = ("null", "boolean", "int", "long", "float", "double", "bytes", "string")
MAX_DEPTH = 120
_NAME = re.compile(r"[^\W\d]\w*")
# Finds the schema of a named type that the file uses and does not define.
Lookup = Callable[[str], dict[str, Any] | None]


def parse_avro(document: Mapping[str, Any], file: str, lookup: Lookup | None = None) -> AvroType:
    """What `lookup` finds is written into the document, which is then complete by itself."""
    return _Parser(lookup).definition(ContractNode(document, Location(file)), "", 0)


class _Parser:
    def __init__(self, lookup: Lookup | None) -> None:
        self.lookup = lookup
        self.named: dict[str, AvroType] = {}

    def type(self, holder: Any, key: Any, at: Location, space: str, depth: int) -> AvroType:
        if depth > MAX_DEPTH:
            raise DcgError(f"types are nested more than {MAX_DEPTH} deep", "flatten them", at)
        value = holder[key] if isinstance(holder, list) else holder.get(key)
        at = at.child(key)
        if isinstance(value, list):
            return self.union(value, at, space, depth + 1)
        if isinstance(value, dict):
            return self.definition(ContractNode(value, at), space, depth + 1)
        if not isinstance(value, str):
            fix = 'name a type in quotes, such as "string" or "null"'
            raise DcgError(f"`{key}` gives no type", fix, at)
        if value in PRIMITIVES:
            return AvroType(value, at)
        full_name = _qualified(value, space)
        if known := self.named.get(full_name) or self.named.get(value):
            return known
        if found := self.lookup and self.lookup(full_name):
            holder[key] = deepcopy(found)
            return self.definition(ContractNode(holder[key], at), "", depth + 1)
        meant = closest(value, (*PRIMITIVES, *self.named))
        fix = (
            f"did you mean `{meant}`?" if meant else "define it here, or in a file beside this one"
        )
        raise DcgError(f"there is no Avro type `{value}`", fix, at)

    def union(self, items: list[Any], at: Location, space: str, depth: int) -> AvroType:
        parts = tuple(self.type(items, index, at, space, depth) for index in range(len(items)))
        names = [part.full_name or part.kind for part in parts]
        if "union" in names or len(set(names)) < len(names):
            raise DcgError("a union holds a union, or one type twice", "list each type once", at)
        return AvroType("union", at, parts=parts)

    def definition(self, node: ContractNode, space: str, depth: int) -> AvroType:
        kind = node.data.get("type")
        if kind in ("record", "error", "enum", "fixed"):
            return self.named_type(node, "record" if kind == "error" else kind, space, depth)
        if kind in ("array", "map"):
            key = "items" if kind == "array" else "values"
            return AvroType(
                kind, node.at, parts=(self.type(node.data, key, node.at, space, depth),)
            )
        if kind in PRIMITIVES:
            return AvroType(kind, node.at, **_meaning(node))
        return self.type(node.data, "type", node.at, space, depth)

    def named_type(self, node: ContractNode, kind: str, space: str, depth: int) -> AvroType:
        if node.data.get("namespace") is not None:
            space = node.text("namespace") or ""
        full_name = _qualified(node.text("name") or "", space)
        space, _, name = full_name.rpartition(".")
        _require_name(name, node.place("name"))
        if full_name in self.named:
            fix = "define it once, and use its name elsewhere"
            raise DcgError(f"the type `{full_name}` is defined twice", fix, node.at)
        needed = {"record": "fields", "enum": "symbols", "fixed": "size"}[kind]
        if node.data.get(needed) is None:
            raise DcgError(f"the {kind} `{name}` has no `{needed}`", "add that key", node.at)
        named = self.named[full_name] = AvroType(
            kind,
            node.at,
            full_name,
            tuple(_qualified(alias, space) for alias in node.words("aliases")),
            size=node.count("size") if kind == "fixed" else None,
            has_default_symbol=kind == "enum" and node.data.get("default") is not None,
            doc=node.prose("doc"),
            **_meaning(node) | ({"symbols": _symbols(node)} if kind == "enum" else {}),
        )
        names = set()
        for entry in node.listed("fields") if kind == "record" else ():
            named.fields.append(self.field(entry, space, depth))
            names.add(named.fields[-1].name)
            if len(names) < len(named.fields):
                cause = f"the field `{named.fields[-1].name}` appears twice"
                raise DcgError(cause, "remove or rename one of them", entry.at)
        return named

    def field(self, node: ContractNode, space: str, depth: int) -> AvroField:
        name = node.text("name") or ""
        _require_name(name, node.place("name"))
        type_ = self.type(node.data, "type", node.at, space, depth)
        default, has_default = node.data.get("default"), "default" in node.data
        if has_default and not any(_holds(branch, default) for branch in type_.branches):
            fix = 'correct it; for a null default, write the type as ["null", ...]'
            cause = f"the default of `{name}` is not a value of its type, {type_}"
            raise DcgError(cause, fix, node.place("default"))
        aliases = node.words("aliases")
        return AvroField(name, type_, node.at, aliases, has_default, default, node.data)


def _qualified(name: str, space: str) -> str:
    return (name if "." in name else f"{space}.{name}").removeprefix(".")


def _require_name(name: str, at: Location) -> None:
    if not _NAME.fullmatch(name):
        fix = "use letters, digits and `_`, and do not start with a digit"
        raise DcgError(f"`{name}` is not a valid Avro name" if name else "no name", fix, at)


def _symbols(node: ContractNode) -> tuple[str, ...]:
    symbols, at = node.words("symbols"), node.place("symbols")
    for symbol in symbols:
        _require_name(symbol, at)
    if len(set(symbols)) < len(symbols):
        raise DcgError("a symbol appears twice", "list each one once", at)
    if node.text("default") not in (None, *symbols):
        raise DcgError("the default is none of the symbols", "correct it", node.place("default"))
    return symbols


def _meaning(node: ContractNode) -> dict[str, Any]:
    logical = node.prose("logicalType") or node.prose("connect.name")
    meaning: dict[str, Any] = {"logical": logical}
    if logical == "decimal":
        meaning |= {"precision": node.count("precision"), "scale": node.count("scale") or 0}
    if logical == "io.debezium.data.Enum":
        allowed = node.optional("connect.parameters").prose("allowed")
        meaning["symbols"] = tuple(allowed.split(",")) if allowed else ()
    return meaning


def _holds(type_: AvroType, value: Any) -> bool:
    match type_.kind:
        case "null":
            return value is None
        case "boolean":
            return isinstance(value, bool)
        case "int" | "long":
            return type(value) is int
        case "float" | "double":
            return type(value) in (int, float) or value in ("NaN", "Infinity", "-Infinity")
        case "array":
            return isinstance(value, list)
        case "map" | "record":
            return isinstance(value, dict)
        case _:
            return isinstance(value, str)
