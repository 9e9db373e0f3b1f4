"""Plain data as dbt reads it, which is YAML 1.1, and two marks for what must not be lost."""

import re
from decimal import Decimal
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.yamlio.loading import FLAG_WORDS, Hints, load_yaml


class Unquoted(str):
    """A date, a fraction or an odd number. We copy it as it was typed, so it keeps its meaning."""

    __slots__ = ()


class CommentedOut(Struct, frozen=True):
    """In new data: this value leaves the data, but its text stays as a comment."""

    value: Any


class Overriding(Struct, frozen=True):
    """In new data: this value replaces another, whose text stays above it as a comment."""

    value: Any


CONSTANTS: dict[str, bool | None] = {
    spelling: value
    for word, value in (FLAG_WORDS | {"": None, "~": None, "null": None}).items()
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
NOT_TEXT = re.compile(
    r"[-+]?(?:[0-9][0-9_:]*(?:\.[0-9_]*)?|\.[0-9_]+)(?:[eE][-+]?[0-9]+)?"
    r"|[-+]?0[xob][0-9a-fA-F_]+|[-+]?\.(?:inf|Inf|INF|nan|NaN|NAN)"
    r"|[0-9]{4}-[0-9][0-9]?-[0-9][0-9]?(?:[Tt \t].*)?"
)


def _read_unquoted(text: str) -> Any:
    if text in CONSTANTS:
        return CONSTANTS[text]
    if text[0] not in "0123456789+-.":
        return text
    if _INTEGER.fullmatch(text):
        return int(text)
    return Unquoted(text) if NOT_TEXT.fullmatch(text) else text


def load_values(text: str, file: str, *, last_key_wins: bool = False) -> Any:
    return load_yaml(text, file, Hints(plain=_read_unquoted, last_key_wins=last_key_wins))


def as_read_back(value: Any) -> Any:
    """What loading gives once the value is written: no marks, tuples or floats."""
    kind = type(value)
    if kind is str:
        return value
    if kind is dict:
        items = value.items()
        return {
            str(key): inner if type(inner) is str else as_read_back(inner)
            for key, inner in items
            if type(inner) is not CommentedOut
        }
    if kind is list or kind is tuple:
        return [as_read_back(item) for item in value if type(item) is not CommentedOut]
    if kind is Overriding:
        return as_read_back(value.value)
    if isinstance(value, float | Decimal):
        return _read_unquoted(format(Decimal(str(value)), "f"))
    return value


def as_list(items: list[Any]) -> list[Any] | CommentedOut:
    """A list that is all comments goes with its key, since dbt refuses a key with no value."""
    if all(isinstance(item, CommentedOut) for item in items):
        return CommentedOut([item.value for item in items])
    return items


def same(one: Any, other: Any) -> bool:
    """Equal, where `1` is not `true` and the text "1.5" is not the number."""
    return one is other or (one == other and _same_kinds(one, other))


def _same_kinds(one: Any, other: Any) -> bool:
    if one is other:
        return True
    if type(one) is dict:
        return all(_same_kinds(value, other[key]) for key, value in one.items())
    if type(one) is list:
        return all(map(_same_kinds, one, other))
    return type(one) is type(other)
