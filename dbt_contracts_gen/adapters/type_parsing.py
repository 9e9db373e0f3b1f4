"""A type's spelling to its meaning.

Plain names are looked up. sqlglot takes a tenth of a second to import, so it parses only the rest.
"""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.adapters.adapter import Adapter
from dbt_contracts_gen.adapters.tables.common import FOREIGN_MEANINGS, MEANINGS
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.types import DataType, Kind

if TYPE_CHECKING:
    from sqlglot import exp

_SIZES = r"[(\[]\s*(\d{1,12}|max|\*)\s*(?:char|byte)?\s*(?:,\s*(-?\d{1,4})\s*)?[)\]]"
_PLAIN = re.compile(rf"([a-z][a-z0-9_ ]*?) ?(?:{_SIZES})? ?([a-z][a-z ]*)?")
_ZONED_CLICKHOUSE = re.compile(r"datetime(?:64)? ?\((?:(\d), ?)?'[^']+'\)")
_WRAPPER = re.compile(r"(?:nullable|lowcardinality) ?\((.*)\)")
_SIZED_TEXT = re.compile(r"\b(?:varchar|character varying) ?\( ?(\d+) ?\)", re.IGNORECASE)
_MAX_SPELLING = 100_000


@lru_cache(maxsize=16_384)
def parse_type(text: str, adapter_name: str | None) -> DataType:
    """What `text` means on that adapter or server type. Unknown types get `Kind.OTHER`."""
    adapter = find_adapter(adapter_name) if adapter_name else None
    tidy = " ".join(text.lower().split())
    if wrapped := _WRAPPER.fullmatch(tidy):
        start = text.index("(") + 1 if wrapped[1] else 0
        return parse_type(text[start : text.rindex(")")], adapter_name)
    if zoned := _ZONED_CLICKHOUSE.fullmatch(tidy):
        return _sized(DataType(Kind.TIMESTAMP, zoned=True), zoned[1] or "0", None)
    meaning = _plain(tidy, adapter, adapter_name) or _compound(text, adapter, adapter_name)
    return meaning or DataType(Kind.OTHER, name=re.sub(r" ?([(),<>:]) ?", r"\1", tidy))


def is_native(text: str, adapter: Adapter) -> bool:
    """Whether `text` is a plain type name that the adapter accepts as it stands."""
    tidy = " ".join(text.lower().split())
    if _WRAPPER.fullmatch(tidy) or _ZONED_CLICKHOUSE.fullmatch(tidy):
        return "nullable" in adapter.writes
    if adapter.types_keep_case and text in (text.lower(), text.upper()):
        return False
    plain = _split(tidy)
    if plain is None or plain[0] not in adapter.meanings or re.search(r"\[|^interval ", tidy):
        return False
    if not (size := plain[1]):
        return True
    if not size.isdigit():
        return any("(max)" in spelling for spelling in adapter.writes.values())
    # Sizes are legal on few types, and they differ; the adapter's own spellings show which.
    sized = any(spelling.startswith(f"{plain[0]}(") for spelling in adapter.writes.values())
    is_sized_decimal = plain[0] in ("decimal", "numeric") and "(" in adapter.writes["decimal"]
    return sized or is_sized_decimal


def _split(tidy: str) -> tuple[str, str | None, str | None] | None:
    """`timestamp(3) with time zone` is ("timestamp_with_time_zone", "3", None)."""
    name, size, scale = "interval" if tidy.startswith("interval ") else tidy, None, None
    if "(" in name or "[" in name:
        plain = _PLAIN.fullmatch(tidy)
        if plain is None:
            return None
        name, size, scale = f"{plain[1]} {plain[4] or ''}".strip(), plain[2], plain[3]
    return name.replace(" ", "_"), size, scale


def _plain(tidy: str, adapter: Adapter | None, adapter_name: str | None) -> DataType | None:
    plain = _split(tidy)
    if plain is None:
        return None
    name, size, scale = plain
    own = adapter.meanings if adapter else FOREIGN_MEANINGS.get(adapter_name or "", {})
    meaning = own.get(name) or MEANINGS.get(name)
    if meaning and size and "[" in tidy and meaning.kind is not Kind.TEXT:
        return DataType(Kind.ARRAY, item=meaning, length=int(size) if size.isdigit() else None)
    if meaning is None or size is None:
        return meaning
    sized = _sized(meaning, size, scale)
    # Snowflake's unsized varchar is its longest one, and its catalog spells it out.
    if adapter and adapter.max_length and sized.length == adapter.max_length:
        return replace(sized, length=None)
    return sized


def _sized(meaning: DataType, size: str, scale: str | None) -> DataType:
    number = int(size) if size.isdigit() else None
    match meaning.kind:
        case Kind.DECIMAL:
            return replace(meaning, precision=number or 38, scale=int(scale or 0))
        case Kind.TEXT | Kind.BINARY:
            return replace(meaning, length=number)
        case Kind.TIME | Kind.TIMESTAMP:
            # Microseconds are what an unsized type holds.
            return replace(meaning, precision=None if number == 6 else number)
        case Kind.FLOAT if number:
            return replace(meaning, bits=32 if number <= 24 else 64)
        case _:
            return meaning


def _compound(text: str, adapter: Adapter | None, adapter_name: str | None) -> DataType | None:
    if len(text) > _MAX_SPELLING or not re.search(r"[<(\[]| array$", text, re.IGNORECASE):
        return None
    if suffix := re.search(r"(?:\[\]| array)\s*\Z", text, re.IGNORECASE):
        return DataType(Kind.ARRAY, item=parse_type(text[: suffix.start()], adapter_name))
    from sqlglot import exp
    from sqlglot.errors import SqlglotError

    for dialect in dict.fromkeys((adapter.dialect if adapter else "spark", "spark", "duckdb")):
        try:
            # sqlglot drops the size of DuckDB's varchar, so it crosses as part of a name.
            kept = _SIZED_TEXT.sub(r"varchar_\1", text) if dialect == "duckdb" else text
            tree = exp.DataType.build(kept, dialect=dialect, udt=False)
            return _nested(tree, dialect, adapter_name)
        except (SqlglotError, RecursionError, ValueError):
            continue
    return None


def _nested(tree: "exp.DataType", dialect: str, adapter_name: str | None) -> DataType | None:
    from sqlglot import exp

    def inner(node: exp.Expression) -> DataType:
        node = node.args.get("kind", node) if isinstance(node, exp.ColumnDef) else node
        nested = isinstance(node, exp.DataType) and _nested(node, dialect, adapter_name)
        return nested or parse_type(
            re.sub(r"^varchar_(\d+)$", r"varchar(\1)", node.sql(dialect)), adapter_name
        )

    parts = tree.expressions
    match getattr(tree.this, "name", ""):
        case "ARRAY" | "LIST":
            sizes = [size.name for size in tree.args.get("values") or () if size.name.isdigit()]
            length = int(sizes[0]) if sizes else None
            return DataType(Kind.ARRAY, item=inner(parts[0]) if parts else None, length=length)
        case "MAP" if len(parts) == 2:
            return DataType(Kind.MAP, key=inner(parts[0]), item=inner(parts[1]))
        case "STRUCT" | "OBJECT":
            names = (
                p.name if isinstance(p, exp.ColumnDef) else str(n) for n, p in enumerate(parts)
            )
            return DataType(Kind.STRUCT, fields=tuple(zip(names, map(inner, parts), strict=True)))
        case _:
            return None
