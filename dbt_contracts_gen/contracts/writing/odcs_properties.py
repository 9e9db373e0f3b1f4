"""A table's columns as ODCS properties."""

from typing import Any

from dbt_contracts_gen.contracts.formats import odcs_properties as reader
from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.contracts.formats.table import TableBuilder
from dbt_contracts_gen.contracts.writing import facts
from dbt_contracts_gen.contracts.writing.exported import Data, filled
from dbt_contracts_gen.contracts.writing.layout import Layout
from dbt_contracts_gen.contracts.writing.leftovers import Leftovers
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.interface import NO_MODEL_KEYS, Column
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.types import NESTED_KINDS, DataType, Kind

_LOGICAL_TYPES = {
    Kind.INTEGER: "integer",
    Kind.DECIMAL: "number",
    Kind.FLOAT: "number",
    Kind.BOOLEAN: "boolean",
    Kind.DATE: "date",
    Kind.TIME: "time",
    Kind.TIMESTAMP: "timestamp",
    Kind.ARRAY: "array",
    Kind.MAP: "object",
    Kind.STRUCT: "object",
    Kind.JSON: "object",
}
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
# The options that each logical type may have, and the Python type of their values.
_OPTIONS: dict[str, dict[str, Any]] = {
    "string": {"minLength": int, "maxLength": int, "pattern": str, "format": str},
    "array": {"minItems": int, "maxItems": int, "uniqueItems": bool},
    "object": {"minProperties": int, "maxProperties": int},
}
_OPTIONS |= dict.fromkeys(("date", "time", "timestamp"), dict.fromkeys(_BOUNDS, str))
_OPTIONS |= dict.fromkeys(
    ("integer", "number"), dict.fromkeys((*_BOUNDS, "multipleOf"), int | float)
)


def custom_properties(entries: Data) -> list[Data]:
    return [{"property": key, "value": value} for key, value in entries.items()]


def odcs_checks(checks: list[Data]) -> list[Data]:
    return [
        {key: value for key, value in check.items() if key != "dialect"}
        | filled(customProperties=custom_properties(filled(dialect=check.get("dialect"))))
        for check in checks
    ]


def take_descriptive(rest: Data, *keys: str) -> Data:
    """Move those of `keys` that ODCS has its own word for out of `rest`."""
    taken: Data = {}
    for key in keys:
        match key, rest.get(key):
            case "title", str(title):
                taken["businessName"] = title
            case "links", dict(links) if all(isinstance(url, str) for url in links.values()):
                definitions = [{"type": name, "url": url} for name, url in links.items()]
                taken["authoritativeDefinitions"] = definitions
            case "examples", list(examples):
                taken["examples"] = taken.get("examples", []) + examples
            case "example", example if example is not None:
                taken["examples"] = [*taken.get("examples", []), example]
            case _:
                continue
        del rest[key]
    return taken


class PropertyWriter:
    def __init__(self, layout: Layout, leftovers: Leftovers, server_type: str | None) -> None:
        self.layout = layout
        self.needs_3_2 = False
        self._leftovers = leftovers
        self._server_type = server_type

    def members(self, parent: p.ColumnPath, columns: tuple[Column, ...]) -> list[Data]:
        return [self._property((*parent, column.name), column) for column in columns]

    def _property(self, path: p.ColumnPath, column: Column) -> Data:
        layout, own = self.layout, self.layout.columns[path]
        logical, options, custom = _type(column.type, is_written=bool(column.written_type))
        inside = self._inside(path, column)
        logical = "map" if "map" in inside else logical
        if not column.children or (column.type and column.type.kind not in NESTED_KINDS):
            custom |= self._portable(column, logical, options, custom, inside)
        allowed = _OPTIONS.get(logical or "", {})
        for key, value in own.limits.items():
            is_allowed = key in allowed and isinstance(value, allowed[key])
            (options if is_allowed else custom.setdefault("limits", {}))[key] = value
        keys = facts.key_data(layout.column_keys(path, column))
        custom |= facts.column_extras(column) | filled(pii=facts.stated_pii(column), dbt=keys)
        used = [*custom, *own.limits]
        rest = self._leftovers.of("field", column.location, used=used)
        descriptive = take_descriptive(rest, "title", "examples", "example", "links")
        subject = f"{layout.interface.name}.{p.dotted(path)}"
        custom |= self._leftovers.keep(subject, rest, "customProperties")
        deprecated = column.deprecated and not column.keys.deprecation_date
        self.needs_3_2 |= deprecated or logical == "map"
        is_inner = column.name in (p.ITEMS, p.KEYS)
        return filled(
            name=None if is_inner else column.logical_name or column.name,
            physicalName=column.name if column.logical_name else None,
            logicalType=logical,
            physicalType=column.written_type,
            logicalTypeOptions=options,
            description=column.description,
            **self._key(path) | own.flags,
            classification=column.classification,
            tags=column.tags,
            deprecated=deprecated or None,
            **descriptive,
            relationships=[
                {"to": layout.targets(reference)[0]}
                for reference in layout.references
                if reference.columns == path and len(path) == 1
            ],
            quality=odcs_checks(own.quality),
            customProperties=custom_properties(custom),
            **inside,
        )

    def _key(self, path: p.ColumnPath) -> Data:
        key = self.layout.primary_key
        if len(path) > 1 or path[0] not in key:
            return {}
        position = key.index(path[0]) + 1 if len(key) > 1 else None
        return filled(primaryKey=True, primaryKeyPosition=position)

    def _inside(self, path: p.ColumnPath, column: Column) -> Data:
        parts = dict(
            zip((c.name for c in column.children), self.members(path, column.children), strict=True)
        )
        if p.KEYS in parts or (p.ITEMS in parts and column.type and column.type.kind is Kind.MAP):
            text = {"logicalType": "string"}
            return {"map": {"key": parts.get(p.KEYS, text), "value": parts.get(p.ITEMS, {})}}
        if p.ITEMS in parts:
            return {"items": parts[p.ITEMS]}
        return filled(properties=list(parts.values()))

    def _portable(
        self, column: Column, logical: str | None, options: Data, custom: Data, inside: Data
    ) -> Data:
        """The exact type, if the reader would take the standard's words for another."""
        spelled = filled(logicalType=logical, physicalType=column.written_type, **inside)
        node = ContractNode(
            spelled | {"logicalTypeOptions": options, "customProperties": custom}, Location("")
        )
        trial = reader.PropertyReader(TableBuilder("", NO_MODEL_KEYS, []), self._server_type)
        if column.type is None or trial.column("trial", node, ()).type == column.type:
            return {}
        return {"portableType": facts.portable_type(column.type)}


def _type(type_: DataType | None, *, is_written: bool) -> tuple[str | None, Data, Data]:
    """The logical type, its options, and the custom properties that complete it."""
    if type_ is None:
        return None, {}, {}
    logical, bits = _LOGICAL_TYPES.get(type_.kind, "string"), type_.bits or 64
    match type_.kind:
        case Kind.INTEGER if bits <= 128 and not is_written:
            return logical, {"format": f"{'u' if type_.unsigned else 'i'}{bits}"}, {}
        case Kind.FLOAT if not is_written:
            return logical, {"format": f"f{bits}"}, {}
        case Kind.DECIMAL if not is_written:
            return logical, {}, filled(precision=type_.precision, scale=type_.scale)
        case Kind.TIME | Kind.TIMESTAMP if not is_written:
            return logical, {"timezone": type_.zoned}, {}
        case _:
            return logical, {}, {}
