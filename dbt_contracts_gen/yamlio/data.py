"""Loaded YAML, whose shape the user chose."""

from collections.abc import Iterator
from typing import Any

Entry = dict[str, Any]


def children(node: Any, key: str) -> list[Entry]:
    """The mappings in a list under that key."""
    items = node.get(key) if isinstance(node, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def as_mapping(value: Any) -> Entry:
    return value if isinstance(value, dict) else {}


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)
