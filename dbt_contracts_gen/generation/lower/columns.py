"""Each column's name and type as this adapter spells them."""

import re

from msgspec import Struct

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.adapters.adapter import Adapter
from dbt_contracts_gen.adapters.tables.common import FOREIGN_MEANINGS
from dbt_contracts_gen.adapters.type_limits import shortfalls
from dbt_contracts_gen.adapters.type_parsing import is_native, parse_type
from dbt_contracts_gen.adapters.type_writing import Unwritable, is_stored_as_json
from dbt_contracts_gen.generation.lower.scope import Scope, Subject
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.interface import Column
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import JSON, NESTED_KINDS, DataType, Kind
from dbt_contracts_gen.rules.generate.decimal_unsized import DECIMAL_UNSIZED
from dbt_contracts_gen.rules.generate.nested_type_bare import NESTED_TYPE_BARE
from dbt_contracts_gen.rules.generate.type_too_small import TYPE_TOO_SMALL

# dbt puts names and types into SQL and Jinja unescaped.
_UNSAFE_NAME = re.compile(r'["`\\\x00-\x1f\x7f-\x9f\u2028\u2029]|\{[{%#]|\A\s|\s\Z|\A\Z')
_UNSAFE_TYPE = re.compile(r"[;\\{}\x00-\x1f]|--|/\*")


class TypedColumn(Struct, frozen=True):
    column: Column
    identifier: str  # as SQL spells it
    data_type: str
    type: DataType  # the contract's, with the sizes that it left out
    guessed_size: bool = False
    is_in_utc: bool = False  # an instant, in a type that has no time zone

    @property
    def quoted(self) -> bool:
        return self.identifier != self.column.name

    @property
    def size(self) -> int | None:
        """Of a text that has one."""
        return self.type.length if self.type.kind is Kind.TEXT else None

    @property
    def zone(self) -> str:
        """Of a column whose type has none."""
        return "UTC" if self.is_in_utc else self.column.keys.timezone or "UTC"


def identifier_of(column: Column, scope: Scope) -> str:
    quote = column.keys.quote
    needs = scope.adapter.needs_quotes(column.name) if quote is None else quote
    return scope.adapter.quote(column.name) if needs else column.name


def type_columns(subject: Subject, scope: Scope, adapter: Adapter) -> dict[str, TypedColumn]:
    table = subject.interface
    if not table.columns:
        fix = "list its columns, or remove it from the contract"
        raise DcgError(f"{table.name} has no columns", fix, table.location)
    for _, column in table.walk():
        refuse_unsafe_name(column.name, column)
    required = {
        path[0]
        for promise in table.promises
        if isinstance(promise.guarantee, p.NotNull | p.PrimaryKey) and promise.tier is p.Tier.ERROR
        for path in p.columns_of(promise.guarantee)
        if len(path) == 1
    }
    kinds = [server.type for server in subject.contract.servers]
    servers = {
        find_adapter(kind) for kind in kinds if find_adapter(kind) or kind in FOREIGN_MEANINGS
    }
    # Physical types are in the language of the contract's server, or else of whoever reads them.
    is_ours = not servers or scope.adapter in servers
    return {
        column.name: _typed(column, column.name not in required, is_ours, subject, scope, adapter)
        for column in table.columns
    }


def is_safe_name(name: str) -> bool:
    return not _UNSAFE_NAME.search(name)


def refuse_unsafe_name(name: str, owner: Column) -> None:
    if not is_safe_name(name):
        fix = "give the column a `name` under `dbt` with no quotes, braces or outer spaces"
        raise DcgError(f"dbt cannot quote the name {name!r}", fix, owner.location)


def _typed(
    column: Column, nullable: bool, is_ours: bool, subject: Subject, scope: Scope, adapter: Adapter
) -> TypedColumn:
    identifier = identifier_of(column, scope)
    type_ = column.type
    spelled = column.keys.data_type or column.adapter_types.get(adapter.name)
    if spelled and (_UNSAFE_TYPE.search(spelled) or not _is_balanced(spelled)):
        raise DcgError(f"`{spelled}` is not a type", "write the type alone", column.location)
    if spelled and _is_bare_decimal(spelled, scope):
        type_ = type_ if type_ and type_.kind is Kind.DECIMAL else DataType(Kind.DECIMAL)
    elif spelled:
        meaning = parse_type(spelled, adapter.name)
        return TypedColumn(column, identifier, spelled, _clearer(meaning, type_))
    if type_ is None:
        missing = next(c for c in _leaves(column) if c.type is None)
        fix = "give it a type, such as `type: text` (`logicalType: string` in ODCS)"
        raise DcgError(
            f"`{missing.name}` in {subject.interface.name} has no type", fix, missing.location
        )
    if is_ours and column.written_type and _stands(column.written_type, type_, scope, adapter):
        meaning = parse_type(column.written_type, adapter.name)
        return TypedColumn(column, identifier, column.written_type, _clearer(meaning, type_))
    try:
        sized = _with_default_sizes(type_, scope)
        data_type = adapter.render(sized, nullable=nullable)
    except Unwritable as error:
        if subject.contract.is_pinned:  # a subscriber cannot choose another, and creates no table
            return TypedColumn(column, identifier, "", type_)
        fix = "choose another type, or give the warehouse's own as `data_type` under `dbt`"
        raise DcgError(f"{column.name}: {error}", fix, column.location) from None
    if sized != type_:
        message = f"{column.name} is a decimal with no precision, so it is written as {data_type}"
        fix = "give it a precision and a scale"
        scope.remark(DECIMAL_UNSIZED, message, fix, subject, column.location)
    if type_.kind in NESTED_KINDS and not (type_.item or type_.fields):
        message = f"{column.name} does not say what it holds, so it is written as {data_type}"
        fix = "describe its fields or items"
        scope.remark(NESTED_TYPE_BARE, message, fix, subject, column.location)
    stored = _stored(sized, data_type, adapter)
    for shortfall in dict.fromkeys(shortfalls(sized, stored, adapter)):
        message = f"{column.name} is written as {data_type}, which {shortfall}"
        fix = "promise no more than that, or give the type that you want as `data_type` under `dbt`"
        scope.remark(TYPE_TOO_SMALL, message, fix, subject, column.location)
    is_in_utc = sized.zoned and not stored.zoned
    return TypedColumn(
        column, identifier, data_type, _as_stored(sized, stored), sized != type_, is_in_utc
    )


def _stored(promised: DataType, data_type: str, adapter: Adapter) -> DataType:
    """Reading a nested type loads sqlglot, so it is put together from its parts."""
    if promised.kind not in NESTED_KINDS:
        return parse_type(data_type, adapter.name)
    if is_stored_as_json(promised, adapter):
        return JSON

    def part(inner: DataType) -> DataType:
        return _stored(inner, adapter.render(inner), adapter)

    fields = tuple((name, part(inner)) for name, inner in promised.fields)
    return replace(promised, item=promised.item and part(promised.item), fields=fields)


def _as_stored(promised: DataType, stored: DataType) -> DataType:
    """Without the time zones that the table cannot store."""
    if promised.kind is not stored.kind:
        return promised
    pairs = zip(promised.fields, stored.fields, strict=True)
    return replace(
        promised,
        zoned=promised.zoned and stored.zoned,
        item=promised.item and stored.item and _as_stored(promised.item, stored.item),
        fields=tuple((name, _as_stored(inner, kept)) for (name, inner), (_, kept) in pairs),
    )


def _clearer(stored: DataType, declared: DataType | None) -> DataType:
    """What tests may assume: the stored type, unless the contract says more about the same."""
    if declared is None:
        return stored
    same = stored.kind is declared.kind and stored.kind in NESTED_KINDS
    return declared if same or stored.kind is Kind.OTHER else stored


def _stands(text: str, type_: DataType, scope: Scope, adapter: Adapter) -> bool:
    """Whether a physical type can be written untouched without losing what the contract says."""
    if not is_native(text, adapter) or text.lower() in adapter.altered_by_dbt:
        return False
    meaning = parse_type(text, adapter.name)
    if adapter.table_format and not _is_in_format(meaning, adapter):
        return False
    match type_.kind:
        case Kind.DECIMAL if parse_type(text, None).precision is None:
            return type_.precision is None and not _is_bare_decimal(text, scope)
        case Kind.DECIMAL:
            return (type_.precision or 0) <= adapter.max_precision
        case Kind.TEXT if type_.length is None:
            unsized_is_short = "(max)" in adapter.writes["text"] and "max" not in text.lower()
            return meaning.length is None and not unsized_is_short
        case Kind.TEXT:
            return (type_.length or 0) <= (adapter.max_length or 10**9)
        case Kind.TIME | Kind.TIMESTAMP:
            return meaning.zoned or not type_.zoned
        case _:
            return meaning.kind not in NESTED_KINDS or adapter.nests_untyped


def _is_in_format(meaning: DataType, adapter: Adapter) -> bool:
    """A table format has only some of its engine's types."""
    try:
        return parse_type(adapter.render(meaning), adapter.name) == meaning
    except Unwritable:
        return False


def _is_bare_decimal(text: str, scope: Scope) -> bool:
    """Unsized, where that means fewer digits after the point than our default keeps."""
    anywhere = parse_type(text, None)
    if anywhere.kind is not Kind.DECIMAL or anywhere.precision is not None:
        return False
    return (parse_type(text, scope.adapter.name).scale or 0) < scope.settings.default_decimal[1]


def _is_balanced(text: str) -> bool:
    depth = 0
    for character in text:
        depth += (character in "(<[") - (character in ")>]")
        if depth < 0 or (character == "," and depth == 0):
            return False
    return depth == 0 and all(text.count(quote) % 2 == 0 for quote in "'\"`")


def _leaves(column: Column) -> list[Column]:
    return [leaf for child in column.children for leaf in _leaves(child)] or [column]


def _with_default_sizes(type_: DataType, scope: Scope) -> DataType:
    if type_.kind is Kind.DECIMAL and type_.precision is None:
        precision, scale = scope.settings.default_decimal
        return replace(type_, precision=precision, scale=scale)
    if type_.kind not in NESTED_KINDS:
        return type_
    for name, _ in type_.fields:
        if _UNSAFE_NAME.search(name):
            raise Unwritable(f"dbt cannot quote the field {name!r}")
    return replace(
        type_,
        item=type_.item and _with_default_sizes(type_.item, scope),
        key=type_.key and _with_default_sizes(type_.key, scope),
        fields=tuple((name, _with_default_sizes(inner, scope)) for name, inner in type_.fields),
    )
