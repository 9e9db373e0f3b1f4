"""A table's row as a JSON Schema, in draft 7, which registries and validators all read."""

from dbt_contracts_gen.contracts.writing.exported import Data, Exported, filled, json_text, plain
from dbt_contracts_gen.contracts.writing.limits import limit_keywords
from dbt_contracts_gen.exports.table import ExportedTable, exported, item_of, parts_of
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.interface import Column
from dbt_contracts_gen.model.types import DataType, Kind

_TYPES = {
    Kind.INTEGER: "integer",
    Kind.DECIMAL: "number",
    Kind.FLOAT: "number",
    Kind.BOOLEAN: "boolean",
    Kind.ARRAY: "array",
    Kind.MAP: "object",
    Kind.STRUCT: "object",
    Kind.JSON: None,
    Kind.OTHER: None,
}
_FORMATS = {Kind.DATE: "date", Kind.UUID: "uuid"}
# These two formats demand an offset from UTC.
_ZONED_FORMATS = {Kind.TIME: "time", Kind.TIMESTAMP: "date-time"}
_NOT_NULL = ["array", "boolean", "number", "object", "string"]


def export_json_schema(table: ExportedTable) -> Exported:
    schema = {"$schema": "http://json-schema.org/draft-07/schema#"}
    schema |= filled(title=table.interface.name, description=table.interface.description)
    row = {"type": "object"} | _members(table, (), table.interface.columns)
    return exported(json_text(schema | row), [table])


def _members(table: ExportedTable, parent: p.ColumnPath, columns: tuple[Column, ...]) -> Data:
    paths = {column.name: (*parent, column.name) for column in columns}
    properties = {column.name: _schema(table, paths[column.name], column) for column in columns}
    required = [name for name, path in paths.items() if table.keep_required(path)]
    return ({"properties": properties} if properties else {}) | filled(required=required)


def _schema(table: ExportedTable, path: p.ColumnPath, column: Column) -> Data:
    type_ = column.type or DataType(Kind.OTHER)
    word, required = _TYPES.get(type_.kind, "string"), table.keep_required(path)
    schema = filled(
        type=(word or _NOT_NULL) if required else word and [word, "null"],
        format=(_ZONED_FORMATS if type_.zoned else _FORMATS).get(type_.kind),
        contentEncoding="base64" if type_.kind is Kind.BINARY else None,
        description=column.description,
    )
    for promise in table.on(path):
        guarantee = promise.guarantee
        keywords = limit_keywords(guarantee, type_)
        if isinstance(guarantee, p.AllowedValues):
            values = [plain(value) for value in guarantee.values if value is not None]
            keywords = {"enum": values if required else [*values, None]}
        if isinstance(guarantee, p.Range) and word not in ("integer", "number"):
            continue
        if keywords.keys() & schema.keys():
            schema.setdefault("allOf", []).append(keywords)
        else:
            schema |= keywords
        if keywords:
            table.keep(promise)
    if item := item_of(column):
        key = "additionalProperties" if type_.kind is Kind.MAP else "items"
        return schema | {key: _schema(table, (*path, p.ITEMS), item)}
    return schema | _members(table, path, parts_of(column))
