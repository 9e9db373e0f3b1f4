"""What to write in place of a key or a word. Following it never loses or inverts a promise."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.contracts.formats.keys import KEYS, bare, near_miss
from dbt_contracts_gen.model.errors import closest
from dbt_contracts_gen.model.extension import ColumnKeys, ModelKeys
from dbt_contracts_gen.model.types import Kind
from dbt_contracts_gen.yamlio.loading import FLAG_WORDS, written

DBT_KEYS = frozenset({*ModelKeys.__struct_fields__, *ColumnKeys.__struct_fields__})
_COLUMN_KINDS = ("field", "property", "options")
_ALLOWS_NULL = ("nullable", "isnullable", "optional", "allownull", "allownulls", "notrequired")
# Other tools' words, by the key of a column that says the same.
_OTHER_WORDS = {
    "required": "notnull nonnull nonnullable notnullable mandatory isrequired",
    "unique": "isunique distinct",
    "primaryKey": "pk isprimarykey isprimary primary",
    "enum": "values allowedvalues acceptedvalues validvalues allowed",
    "minimum": "min minvalue inclusiveminimum",
    "maximum": "max maxvalue inclusivemaximum",
    "pattern": "regex regexp",
    "references": "foreignkey fk relationships",
}
_LIMITS = (
    *("minLength", "maxLength", "format", "pattern", "multipleOf"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    *("minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties"),
)
PROMISE_WORDS = {bare(key): key for key in (*_OTHER_WORDS, *_LIMITS)} | {
    word: key for key, words in _OTHER_WORDS.items() for word in words.split()
}
_ELSEWHERE = {
    "tests datatests": "put the tests in a `quality` check, with `type: custom` and `engine: dbt`",
    "checks constraints": "say it with the standard's own keys, or in a `quality` check",
}
_LEVELS = ("freshness", "retention", "latency", "sla", "slas", "servicelevels", "slaproperties")
_MARK = re.compile(
    r"not|^no[n ]|^un(?=req|uniq)|invalid|inclusive|exclusive|min|max|greater|less|orequal"
)
_TYPE_WORDS = {  # in DCS, and in ODCS
    Kind.TEXT: ("text", "string"),
    Kind.UUID: ("text", "string"),
    Kind.INTEGER: ("long", "integer"),
    Kind.DECIMAL: ("decimal", "number"),
    Kind.FLOAT: ("double", "number"),
    Kind.BOOLEAN: ("boolean", "boolean"),
    Kind.DATE: ("date", "date"),
    Kind.TIME: ("time", "time"),
    Kind.TIMESTAMP: ("timestamp_ntz", "timestamp"),
    Kind.BINARY: ("bytes", "string"),
    Kind.ARRAY: ("array", "array"),
}


def key_advice(key: str, value: Any, kind: str, *, is_dcs: bool) -> str:
    """`kind` is that of the mapping which holds the key."""
    known = KEYS.get(kind, {})
    if typed := re.fullmatch(r"([\w$]+) ?[:=] ?(\S.*)", key):
        if typed[1] not in known:
            return key_advice(typed[1], typed[2], kind, is_dcs=is_dcs)
        return f"write `{typed[1]}: {typed[2]}`, with a space after the colon"
    if fix := _spelling(key, value, kind, is_dcs=is_dcs):
        return fix
    if meant := _meant(key, kind):
        is_renamed = bare(meant) in _ALLOWS_NULL or (meant == "isUnique")
        return (
            is_renamed and _spelling(meant, value, kind, is_dcs=is_dcs)
        ) or f"did you mean `{meant}`?"
    if value is None:
        return "if it is the rest of the value before it, put that value in quotes; else remove it"
    home = "config" if is_dcs else "customProperties"
    return f"say a promise with the standard's own keys; a note of your own goes in `{home}`"


def dbt_home(*, is_dcs: bool) -> str:
    home = "as `config: {dbt: ...}`" if is_dcs else "in `customProperties`, with `property: dbt`"
    return f"{home}, on the contract, a model or a column"


def likely(word: str, known: Iterable[str]) -> str | None:
    """The closest word, unless it says something else, as `mustBe` does for `mustNotBe`."""
    meant = closest(word, known, cutoff=0.8)
    return meant if meant and _agrees(word, meant) else None


def type_advice(text: str, *, is_dcs: bool) -> str | None:
    """The nearest of the standard's types would drop a size, a time of day or a zone."""
    type_ = parse_type(text, None)
    if type_.kind is Kind.OTHER:
        return None
    in_dcs, in_odcs = _TYPE_WORDS.get(type_.kind, ("object", "object"))
    if not is_dcs:
        return f"write `logicalType: {in_odcs}`, and keep `{text}` as its `physicalType`"
    word = "timestamp_tz" if type_.kind is Kind.TIMESTAMP and type_.zoned else in_dcs
    return f"write `type: {word}`, and keep `{text}` as `data_type` under `config.dbt`"


@lru_cache(maxsize=4096)
def _meant(key: str, kind: str) -> str | None:
    near = near_miss(key, kind)
    meant = near if near and _agrees(key, near) else likely(key, KEYS.get(kind, ()))
    # `descriptionDe` is a key of the user's own, and no slip.
    is_longer = meant and len(key) > len(meant) + 1 and key.startswith(meant)
    return None if meant == key or is_longer else meant


def _agrees(word: str, meant: str) -> bool:
    word, meant = bare(word), bare(meant)
    ours, theirs = set(_MARK.findall(word)), set(_MARK.findall(meant))
    # A slip of the finger may hide a mark, but it does not make the word much shorter.
    return ours == theirs or (ours < theirs and abs(len(meant) - len(word)) < 2)


def _spelling(key: str, value: Any, kind: str, *, is_dcs: bool) -> str | None:
    word = bare(key)
    if kind in _COLUMN_KINDS and (fix := _on_column(key, value, kind, is_dcs=is_dcs)):
        return fix
    if kind == "quality" and key in KEYS["arguments"]:
        return "move it under `arguments`"
    if kind in ("model", "object") and word in ("unique", "uniquekey", "primarykey", "primarykeys"):
        if word.startswith("primary"):
            return "did you mean `primaryKey`?" if is_dcs else "mark each column `primaryKey: true`"
        return "write a `quality` check with `metric: duplicateValues` and `mustBe: 0`"
    if kind == "object" and word in ("fields", "columns"):
        return "did you mean `properties`?"
    if kind in ("model", "object", "field", "property", "dcs", "odcs") and not _meant(key, kind):
        if key in DBT_KEYS and key not in ("name", "version", "source", "unit"):
            return f"put it under the `dbt` key, which goes {dbt_home(is_dcs=is_dcs)}"
        if word in _LEVELS:
            return f"state it in the contract's `{'servicelevels' if is_dcs else 'slaProperties'}`"
        return next((fix for words, fix in _ELSEWHERE.items() if word in words.split()), None)
    return None


def _on_column(key: str, value: Any, kind: str, *, is_dcs: bool) -> str | None:
    word, flag = bare(key), FLAG_WORDS.get(written(value).lower())
    if word in _ALLOWS_NULL:
        opposite = "" if flag is None else f"write `required: {written(not flag)}`: "
        return f"{opposite}the standard's word is `required`, which says the opposite"
    if is_dcs and word in ("physicaltype", "datatype"):
        return f"to get that type, write `config: {{dbt: {{data_type: '{written(value)}'}}}}`"
    if is_dcs and word == "physicalname":
        return f"to get that name, write `config: {{dbt: {{name: {written(value)}}}}}`"
    if not is_dcs and word in ("type", "datatype"):
        return "write the standard's type as `logicalType`, and the warehouse's as `physicalType`"
    if is_dcs and word == "logicaltypeoptions":
        return "write its keys straight on the field"
    is_link = word == "ref" and not re.search("[#/]", written(value))
    meant = "references" if is_link else PROMISE_WORDS.get(word)
    if meant == "references":
        spelled = "references: model.column" if is_dcs else "relationships: [{to: model.column}]"
        return f"write `{spelled}` on the column"
    if meant in _LIMITS and kind == "property":
        return f"write it as `{meant}` under `logicalTypeOptions`"
    if meant in _LIMITS and kind == "options" and meant == key:
        return "it does not fit this `logicalType`: correct the type, or write a `quality` check"
    if meant and meant not in _LIMITS and kind == "options":
        return f"write it as `{meant}` on the property itself"
    return meant and f"did you mean `{meant}`?"
