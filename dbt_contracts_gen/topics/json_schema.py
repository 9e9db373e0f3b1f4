"""Whether one JSON Schema accepts all that another does. What cannot be shown is an obstacle."""

import json
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from dbt_contracts_gen.model.promises import ITEMS, ColumnPath
from dbt_contracts_gen.model.wire import Obstacle

Schema = Mapping[str, Any]
_TYPES = ("null", "boolean", "integer", "number", "string", "array", "object")
_NUMBERS = {"integer", "number"}
_SIZES = {"string": "Length", "array": "Items", "object": "Properties"}
# Keywords that we can only compare for equality, and the types that they limit.
_OPAQUE = {
    "pattern": {"string"},
    "uniqueItems contains minContains maxContains prefixItems additionalItems": {"array"},
    "unevaluatedItems": {"array"},
    "patternProperties propertyNames dependencies dependentRequired dependentSchemas": {"object"},
    "unevaluatedProperties": {"object"},
    "not if then else $ref": set(_TYPES),
}
_NOTHING: Schema = {"type": []}
_ANYTHING: Schema = {}


def json_obstacles(reader: Schema, writer: Schema) -> list[Obstacle]:
    return _Inclusion(reader, writer).obstacles(reader, writer, ())


def _resolved(schema: Any, root: Schema) -> Schema:
    """With references within the file followed. Others stay, and are compared by name."""
    for _ in range(50):
        if not isinstance(schema, Mapping):
            return _NOTHING if schema is False else _ANYTHING
        if not str(schema.get("$ref")).startswith("#"):
            break
        target: Any = root
        for step in schema["$ref"].split("/")[1:]:
            key = step.replace("~1", "/").replace("~0", "~")
            target = target.get(key) if isinstance(target, Mapping) else None
        own = {key: value for key, value in schema.items() if key != "$ref"}
        schema = {**target, **own} if isinstance(target, Mapping) else target
    return dict(schema)


def _values(schema: Schema) -> list[Any] | None:
    values: list[Any] | None = [schema["const"]] if "const" in schema else schema.get("enum")
    return values


def _types(schema: Schema) -> set[str]:
    stated = schema.get("type", _TYPES)
    types = {stated} if isinstance(stated, str) else set(stated)
    types |= {"integer"} if "number" in types else set()
    values = _values(schema)
    return types if values is None else types & set(map(_type_of, values))


def _type_of(value: Any) -> str:
    if isinstance(value, float):
        return "integer" if value.is_integer() else "number"
    kinds = (
        (bool, "boolean"),
        (int, "integer"),
        (str, "string"),
        (list, "array"),
        (dict, "object"),
    )
    return next((word for kind, word in kinds if isinstance(value, kind)), "null")


def _bound(schema: Schema, key: str, sign: int) -> tuple[float, bool]:
    """How tight a lower (sign 1) or an upper (sign -1) bound is. Tighter is greater."""
    inclusive, exclusive = schema.get(key), schema.get(f"exclusive{key.title()}")
    found = [(float("-inf"), False)]
    if isinstance(inclusive, int | float):
        found.append((sign * inclusive, exclusive is True))
    if isinstance(exclusive, int | float) and not isinstance(exclusive, bool):
        found.append((sign * exclusive, True))
    return max(found)


def _limits(reader: Schema, writer: Schema, types: set[str]) -> Iterator[str]:
    """The keywords by which the reader is stricter."""
    bounds = [("minimum", 1), ("maximum", -1)] if types & _NUMBERS else []
    for word in sorted(types & _SIZES.keys()):
        bounds += [(f"min{_SIZES[word]}", 1), (f"max{_SIZES[word]}", -1)]
    for key, sign in bounds:
        says_nothing = key != "minimum" and sign == 1 and not reader.get(key)
        if not says_nothing and _bound(reader, key, sign) > _bound(writer, key, sign):
            yield key
    if types & _NUMBERS and (divisor := reader.get("multipleOf")):
        step = writer.get("multipleOf", None if "number" in types else 1)
        if step is None or Decimal(str(step)) % Decimal(str(divisor)):
            yield "multipleOf"
    for keys, limited in _OPAQUE.items():
        for key in keys.split() if types & limited else ():
            is_stated = key in reader and (key != "uniqueItems" or reader[key])
            if is_stated and reader[key] != writer.get(key):
                yield key


def _without(schema: Schema, key: str) -> dict[str, Any]:
    return {name: value for name, value in schema.items() if name != key}


class _Inclusion:
    def __init__(self, reader_root: Schema, writer_root: Schema) -> None:
        self.reader_root = reader_root
        self.writer_root = writer_root
        self._known: dict[str, list[Obstacle]] = {}

    def obstacles(self, reader: Any, writer: Any, path: ColumnPath) -> list[Obstacle]:
        key = json.dumps([reader, writer])
        if key in self._known:
            return self._known[key]
        self._known[key] = []  # while it is being compared, which ends recursion
        pair = _resolved(reader, self.reader_root), _resolved(writer, self.writer_root)
        found = self._known[key] = list(dict.fromkeys(self._compare(*pair, path)))
        if '"$ref"' not in key:  # so that two fields of one type each get their own obstacle
            del self._known[key]
        return found

    def _compare(self, reader: Schema, writer: Schema, path: ColumnPath) -> Iterator[Obstacle]:
        if choice := next((key for key in ("anyOf", "oneOf") if key in writer), None):
            for branch in writer[choice]:
                whole = self._joined(_without(writer, choice), branch, self.writer_root)
                yield from self.obstacles(reader, whole, path)
        elif "allOf" in reader:
            for part in (_without(reader, "allOf"), *reader["allOf"]):
                yield from self.obstacles(part, writer, path)
        elif "allOf" in writer:
            whole = _without(writer, "allOf")
            for part in writer["allOf"]:
                whole = self._joined(whole, part, self.writer_root)
            yield from self.obstacles(reader, whole, path)
        elif choice := next((key for key in ("anyOf", "oneOf") if key in reader), None):
            yield from self.obstacles(_without(reader, choice), writer, path)
            for word in sorted(_types(writer)):
                part = {**writer, "type": word}
                attempts = [self.obstacles(branch, part, path) for branch in reader[choice]]
                yield from min(attempts, key=len, default=[])
        else:
            yield from self._plain(reader, writer, path)

    def _joined(self, schema: dict[str, Any], part: Any, root: Schema) -> dict[str, Any]:
        """Allows at least what both do, which is safe to assume of a writer."""
        other = _resolved(part, root)
        joined = schema | dict(other)
        if "properties" in joined:
            joined["properties"] = schema.get("properties", {}) | other.get("properties", {})
        return joined | {"required": [*schema.get("required", ()), *other.get("required", ())]}

    def _plain(self, reader: Schema, writer: Schema, path: ColumnPath) -> Iterator[Obstacle]:
        allowed, written = _values(reader), _values(writer)
        types = _types(writer) & _types(_without(_without(reader, "enum"), "const"))
        if extra := _types(writer) - types:
            what = "any value" if len(_types(writer)) == len(_TYPES) else " or ".join(sorted(extra))
            refusal = "limits its type" if _types(reader) else "does not allow the property"
            yield Obstacle(path, f"{{writer}} allows {what} there, and {{reader}} {refusal}")
        if allowed is not None and types:
            texts = set(map(json.dumps, allowed))
            missing = [text for text in map(json.dumps, written or ()) if text not in texts]
            if written is None or missing:
                what = ", ".join(missing) or "other values"
                yield Obstacle(path, f"{{writer}} allows {what}, and {{reader}} does not")
        for keyword in _limits(reader, writer, types):
            yield Obstacle(
                path, f"{{reader}} has a stricter or another `{keyword}` than {{writer}}"
            )
        if "array" in types and isinstance(reader.get("items"), list):
            if reader["items"] != writer.get("items"):
                yield Obstacle(path, "{reader} has other `items` than {writer}")
        elif "array" in types and "items" in reader:
            yield from self.obstacles(reader["items"], writer.get("items"), (*path, ITEMS))
        if "object" in types:
            yield from self._properties(reader, writer, path)

    def _properties(self, reader: Schema, writer: Schema, path: ColumnPath) -> Iterator[Obstacle]:
        read, written = reader.get("properties", {}), writer.get("properties", {})
        read_rest, written_rest = (side.get("additionalProperties") for side in (reader, writer))
        if writer.get("patternProperties") != reader.get("patternProperties"):
            written_rest = written_rest if "patternProperties" not in writer else None
        for name in reader.get("required", ()):
            if name not in writer.get("required", ()):
                yield Obstacle((*path, name), "{reader} requires it, and {writer} does not")
        for name in read | written:
            pair = read.get(name, read_rest), written.get(name, written_rest)
            if pair[0] is not None:
                yield from self.obstacles(*pair, (*path, name))
        if read_rest is not None and self.obstacles(read_rest, written_rest, path):
            yield Obstacle(path, "{writer} allows further properties that {reader} does not")
