"""An Avro schema as the table that its records fill. A Debezium envelope gives its `after` row."""

import json
import posixpath
from functools import cache
from typing import Any

from msgspec import structs

from dbt_contracts_gen.contracts.formats import common
from dbt_contracts_gen.contracts.formats.node import ContractNode
from dbt_contracts_gen.contracts.formats.table import TableBuilder, column_keys, distinct_columns
from dbt_contracts_gen.contracts.streams.avro_schema import parse_avro
from dbt_contracts_gen.contracts.streams.topic import Topic
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model import types as t
from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.interface import Column
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import DataType, Kind
from dbt_contracts_gen.model.wire import AvroField, AvroType
from dbt_contracts_gen.system.files import FileTree, read_text
from dbt_contracts_gen.yamlio.positions import located_errors

_PLAIN = {
    "boolean": t.BOOLEAN,
    "int": t.INTEGER,
    "long": t.BIGINT,
    "float": t.FLOAT,
    "double": t.DOUBLE,
    "bytes": t.BINARY,
    "fixed": t.BINARY,
    "string": t.TEXT,
    "enum": t.TEXT,
    "null": t.TEXT,
}
_CONNECT, _DEBEZIUM = "org.apache.kafka.connect.data", "io.debezium"
# A logical type counts only on the types that it is defined for.
_LOGICAL = {
    ("string", "uuid"): t.UUID,
    ("fixed", "uuid"): t.UUID,
    ("fixed", "duration"): t.INTERVAL,
    ("bytes", "big-decimal"): t.DECIMAL,
    ("int", "date"): t.DATE,
    ("int", "time-millis"): replace(t.TIME, precision=3),
    ("long", "time-micros"): t.TIME,
    ("int", f"{_CONNECT}.Date"): t.DATE,
    ("int", f"{_CONNECT}.Time"): replace(t.TIME, precision=3),
    ("long", f"{_CONNECT}.Timestamp"): replace(t.TIMESTAMP_TZ, precision=3),
    ("int", f"{_DEBEZIUM}.time.Date"): t.DATE,
    ("int", f"{_DEBEZIUM}.time.Time"): replace(t.TIME, precision=3),
    ("long", f"{_DEBEZIUM}.time.MicroTime"): t.TIME,
    ("long", f"{_DEBEZIUM}.time.NanoTime"): replace(t.TIME, precision=9),
    ("string", f"{_DEBEZIUM}.time.ZonedTime"): replace(t.TIME, zoned=True),
    ("string", f"{_DEBEZIUM}.time.ZonedTimestamp"): t.TIMESTAMP_TZ,
    ("string", f"{_DEBEZIUM}.data.Json"): t.JSON,
    ("string", f"{_DEBEZIUM}.data.Uuid"): t.UUID,
    ("record", f"{_DEBEZIUM}.data.VariableScaleDecimal"): t.DECIMAL,
} | {
    ("long", name): DataType(Kind.TIMESTAMP, precision=digits, zoned=name.startswith("timestamp"))
    for unit, prefix, digits in (("millis", "", 3), ("micros", "Micro", None), ("nanos", "Nano", 9))
    for name in (
        f"timestamp-{unit}",
        f"local-timestamp-{unit}",
        f"{_DEBEZIUM}.time.{prefix}Timestamp",
    )
}


def load_avro(tree: FileTree, path: str) -> Contract | None:
    """The schema's document alone, with the types that it takes from its neighbours written in."""
    document = _load(tree, path)
    if document.get("topic") is False:  # a type that other schemas share
        return None
    neighbours = cache(lambda: _neighbours(tree, path))
    included: set[str] = set()

    def lookup(full_name: str) -> dict[str, Any] | None:
        file, found = neighbours().get(full_name, (path, None))
        included.add(file)
        return found

    with located_errors(tree):
        parse_avro(document, path, lookup)
    includes = tuple(sorted(included - {path}))
    return Contract(path, None, path, Standard.AVRO, document=document, includes=includes)


def read_avro(loaded: Contract) -> Contract:
    schema = parse_avro(loaded.document, loaded.file)
    row = table_record(schema)
    # Debezium calls every row `Value`, and puts the table's name in the namespace.
    name = schema.full_name if row is schema else row.full_name.removesuffix(".Value")
    stem = posixpath.basename(loaded.file).rpartition(".")[0]
    topic = Topic(name or stem, ContractNode(loaded.document, Location(loaded.file)))
    fields = row.fields if row.kind == "record" else [AvroField("value", row, row.at)]
    topic.table.columns = _Columns(topic.table).members(fields, (), (row,))
    return replace(topic.contract(Standard.AVRO, row.doc or schema.doc), includes=loaded.includes)


def table_record(schema: AvroType) -> AvroType:
    """The row inside a Debezium envelope, else the schema itself."""
    fields = {field.name: field.type for field in schema.fields}
    if not fields.keys() >= {"before", "after", "op"}:
        return schema
    return next((part for part in fields["after"].branches if part.kind == "record"), schema)


def _load(tree: FileTree, path: str) -> dict[str, Any]:
    try:
        document = json.loads(read_text(tree, path) or "")
    except json.JSONDecodeError as error:
        at = Location(path, line=error.lineno, column=error.colno)
        fix = "look for a missing or trailing comma, a comment or a single quote"
        raise DcgError(f"not valid JSON: {error.msg}", fix, at) from None
    except (RecursionError, ValueError):
        fix = "flatten it, and shorten its numbers"
        raise DcgError("the JSON is too deep or too large", fix, Location(path)) from None
    return document if isinstance(document, dict) else {"type": document}


def _neighbours(tree: FileTree, path: str) -> dict[str, tuple[str, dict[str, Any]]]:
    """The other schemas in this one's folder, by full name."""
    folder, found = posixpath.dirname(path), {}
    for file in tree.files_under(folder or "."):
        if file != path and file.endswith(".avsc") and posixpath.dirname(file) == folder:
            document = _load(tree, file)
            shared = {key: value for key, value in document.items() if key != "topic"}
            name, space = str(document.get("name")), document.get("namespace")
            found[f"{space}.{name}" if space and "." not in name else name] = file, shared
    return found


class _Columns:
    def __init__(self, table: TableBuilder) -> None:
        self.table = table

    def members(
        self, fields: list[AvroField], parent: p.ColumnPath, within: tuple[AvroType, ...]
    ) -> tuple[Column, ...]:
        return distinct_columns([self.column(field, parent, within) for field in fields])

    def column(
        self, field: AvroField, parent: p.ColumnPath, within: tuple[AvroType, ...]
    ) -> Column:
        node, path = ContractNode(field.attributes, field.at), (*parent, field.name)
        keys = column_keys(node.data.get("dbt"), node.place("dbt"))
        if field.aliases and not keys.renamed_from:
            keys = structs.replace(keys, renamed_from=field.aliases[-1])
        self.table.enter(path, keys, field.at)
        branches = [branch for branch in field.type.branches if branch.kind != "null"]
        if len(branches) == len(field.type.branches):
            self.table.promise(p.NotNull(path), field.at)
        if len(branches) == 1:
            type_, children = self.shape(branches[0], path, within)
            if symbols := branches[0].symbols:
                self.table.promise(p.AllowedValues(path, symbols), branches[0].at.child("symbols"))
        else:
            type_, children = _either(branches), ()
        tags = node.words("tags") + node.words("confluent:tags")
        return Column(
            name=field.name,
            type=type_,
            description=node.prose("doc"),
            children=children,
            pii=common.is_pii(node.data.get("pii") is True or None, tags),
            classification=node.prose("classification"),
            tags=tags,
            deprecated=bool(keys.deprecation_date),
            keys=keys,
            location=field.at,
        )

    def shape(
        self, type_: AvroType, path: p.ColumnPath, within: tuple[AvroType, ...]
    ) -> tuple[DataType | None, tuple[Column, ...]]:
        if scalar := scalar_type(type_):
            return scalar, ()
        if type_ in within:  # a record that holds itself
            return t.JSON, ()
        if type_.kind == "record":
            children = self.members(type_.fields, path, (*within, type_))
            return common.nested_type(Kind.STRUCT, children), children
        item = self.column(AvroField(p.ITEMS, type_.parts[0], type_.at), path, within)
        return common.nested_type(Kind(type_.kind), (item,)), (item,)


def scalar_type(type_: AvroType) -> DataType | None:
    is_decimal = type_.kind in ("bytes", "fixed") and type_.precision
    if is_decimal and (type_.scale or 0) <= (type_.precision or 0):
        return DataType(Kind.DECIMAL, precision=type_.precision, scale=type_.scale)
    return _LOGICAL.get((type_.kind, type_.logical or "")) or _PLAIN.get(type_.kind)


def _either(branches: list[AvroType]) -> DataType:
    """One column type for all of a union's branches."""
    types = {scalar_type(branch) for branch in branches}
    for wide, narrow in ((t.TEXT, t.UUID), (t.BIGINT, t.INTEGER), (t.DOUBLE, t.FLOAT)):
        if types <= {wide, narrow}:
            return wide
    return t.JSON
