"""A table as an Avro record."""

import re
from typing import Any

from dbt_contracts_gen.contracts.writing.exported import Data, Exported, filled, json_text
from dbt_contracts_gen.exports.table import (
    ExportedTable,
    exported,
    identifier,
    item_of,
    parts_of,
    type_name,
)
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.interface import Column
from dbt_contracts_gen.model.types import TEXT, DataType, Kind

_PLAIN: dict[Kind, Any] = {
    Kind.BOOLEAN: "boolean",
    Kind.BINARY: "bytes",
    Kind.DATE: {"type": "int", "logicalType": "date"},
    Kind.UUID: {"type": "string", "logicalType": "uuid"},
}
_SYMBOL = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def export_avro(table: ExportedTable, default_decimal: tuple[int, int]) -> Exported:
    interface, writer = table.interface, _Writer(table, default_decimal)
    words = re.findall(r"[A-Za-z0-9_]+", table.contract.id)
    record = filled(
        type="record",
        name=type_name(interface.name, writer.names),
        namespace=".".join(identifier(word, set()) for word in words),
        doc=interface.description,
    )
    text = json_text(record | {"fields": writer.fields((), interface.columns)})
    return Exported(text, (*writer.renamed, *exported(text, [table]).notes))


class _Writer:
    def __init__(self, table: ExportedTable, default_decimal: tuple[int, int]) -> None:
        self.table = table
        self.default_decimal = default_decimal
        self.names: set[str] = set()
        self.renamed: list[str] = []

    def fields(self, parent: p.ColumnPath, columns: tuple[Column, ...]) -> list[Data]:
        valid = {column.name for column in columns if _SYMBOL.fullmatch(column.name)}
        taken = {name.lower().replace("_", "") for name in valid}
        fields = []
        for column in columns:
            name = column.name if column.name in valid else identifier(column.name, taken)
            if name != column.name:
                self.renamed.append(f"`{column.name}` is no Avro name, so it is called `{name}`")
            type_ = self.nullable((*parent, column.name), column)
            default = {"default": None} if isinstance(type_, list) else {}
            fields.append({"name": name, "type": type_} | default | filled(doc=column.description))
        return fields

    def nullable(self, path: p.ColumnPath, column: Column) -> Any:
        type_ = self.type(path, column)
        return type_ if self.table.keep_required(path) else ["null", type_]

    def type(self, path: p.ColumnPath, column: Column) -> Any:
        type_, item = column.type or TEXT, item_of(column)
        if item and type_.kind in (Kind.ARRAY, Kind.MAP):
            key = "items" if type_.kind is Kind.ARRAY else "values"
            return {"type": type_.kind.value, key: self.nullable((*path, p.ITEMS), item)}
        if type_.kind is Kind.STRUCT and parts_of(column):
            name = type_name("_".join(path), self.names)
            return {"type": "record", "name": name, "fields": self.fields(path, parts_of(column))}
        for promise in self.table.on(path) if type_.kind is Kind.TEXT else ():
            if isinstance(allowed := promise.guarantee, p.AllowedValues):
                symbols = [str(value) for value in allowed.values if value is not None]
                if symbols and all(map(_SYMBOL.fullmatch, symbols)):
                    self.table.keep(promise)
                    name = type_name("_".join(path), self.names)
                    return {"type": "enum", "name": name, "symbols": symbols}
        return self.scalar(type_)

    def scalar(self, type_: DataType) -> Any:
        bits = (type_.bits or 64) + type_.unsigned
        digits = 6 if type_.precision is None else type_.precision
        match type_.kind:
            case Kind.INTEGER if bits <= 64:
                return "int" if bits <= 32 else "long"
            case Kind.INTEGER:
                return _decimal(len(str(2**bits)), 0)
            case Kind.DECIMAL if type_.precision:
                return _decimal(type_.precision, type_.scale or 0)
            case Kind.DECIMAL:
                return _decimal(*self.default_decimal)
            case Kind.FLOAT:
                return "float" if bits == 32 else "double"
            case Kind.TIME if not type_.zoned and digits <= 6:
                return {"type": "long", "logicalType": "time-micros"}
            case Kind.TIMESTAMP:
                unit = "millis" if digits <= 3 else "micros" if digits <= 6 else "nanos"
                local = "" if type_.zoned else "local-"
                return {"type": "long", "logicalType": f"{local}timestamp-{unit}"}
            case _:
                return _PLAIN.get(type_.kind, "string")


def _decimal(precision: int, scale: int) -> Data:
    return {"type": "bytes", "logicalType": "decimal", "precision": precision, "scale": scale}
