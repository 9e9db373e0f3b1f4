"""Which value of the new data continues which item of the old text."""

from collections import defaultdict
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.yamlio.splice.spans import Item, Span
from dbt_contracts_gen.yamlio.splice.values import CommentedOut, Overriding, same

GONE: Any = object()


class SharedValue(Exception):
    """The change reaches into something that an anchor shares with another place."""


class Pair(Struct, frozen=True):
    key: str | None
    item: Item | None  # None: the value is new
    old: Any
    new: Any  # GONE: the item is removed


def pair_up(span: Span, old: Any, new: Any) -> list[Pair]:
    """In the order to write them. A removed item keeps its place, for the sake of its comments."""
    return _pair_keys(span, old, new) if span.kind is dict else _pair_items(span, old, new)


def _pair_keys(span: Span, old: dict[str, Any], new: dict[str, Any]) -> list[Pair]:
    """Keys that are there keep their order. A new one follows the key before it in `new`."""
    written = {item.key for item in span.items}
    added: dict[str | None, list[Pair]] = defaultdict(list)
    before = None
    for key, value in new.items():
        if key in written:
            before = key
        elif key not in old or not same(old[key], value):
            if isinstance(old.get(key), dict | list):
                raise SharedValue  # it came through `<<`, and a copy would stop following it
            added[before].append(Pair(key, None, None, value))
    pairs = []
    for item in span.items:
        key = item.key or ""
        values = (None, None) if key == "<<" else (old[key], new.get(key, GONE))
        pairs += [Pair(key, item, *values), *added[key]]
    return pairs + added[None]


def _pair_items(span: Span, old: list[Any], new: list[Any]) -> list[Pair]:
    unclaimed: dict[str, list[int]] = defaultdict(list)
    for index, value in enumerate(old):
        unclaimed[_identity(value)].append(index)
    sources = [found.pop(0) if (found := unclaimed[_identity(v)]) else None for v in new]
    removed = {index for indexes in unclaimed.values() for index in indexes}
    for index in sorted(removed):
        if index < len(new) and sources[index] is None and _is_renamed(old[index], new[index]):
            sources[index] = index
            removed.remove(index)

    def removed_from(index: int) -> list[Pair]:
        run = []
        while index in removed:
            run.append(Pair(None, span.items[index], old[index], GONE))
            index += 1
        return run

    pairs = removed_from(0)
    for source, value in zip(sources, new, strict=True):
        if source is None:
            pairs.append(Pair(None, None, None, value))
        else:
            pairs += [Pair(None, span.items[source], old[source], value), *removed_from(source + 1)]
    return pairs


def _identity(value: Any) -> str:
    if isinstance(value, CommentedOut | Overriding):
        return _identity(value.value)
    if isinstance(value, dict):
        inner = next(iter(value.values())) if len(value) == 1 else None  # a dbt test
        for holder in (value, inner if isinstance(inner, dict) else {}):
            for key in ("name", "v", "property"):
                if key in holder:
                    return f"{key}: {holder[key]}"
    return repr(value)


def _is_renamed(old: Any, new: Any) -> bool:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return False
    kept = [key for key in old if key in new and old[key] == new[key]]
    return len(kept) >= max(len(old) - 2, 1)
