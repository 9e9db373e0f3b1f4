"""A model, version or column as a set of small statements, each of which has one owner.

A label names a statement wherever dbt lets it stand: `meta.pii` is the same with or without
`config`, and `tests.unique` the same under `tests` and `data_tests`.
"""

import json
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple
from zlib import crc32

from dbt_contracts_gen.dbt_project.written_tests import (
    BOOKKEEPING,
    TEST_KEYS,
    read_test,
    test_parts,
)
from dbt_contracts_gen.yamlio.data import Entry, as_mapping, children

SELECTOR = "*"  # stands for the name of a version's include and exclude item
_as_json = json.JSONEncoder(sort_keys=True).encode
IDENTITY = ("name", "v")
_CHILDREN = frozenset({"versions", "columns", "tables"})
_MAPPINGS = frozenset({"meta", "contract", "owner"})
_LISTS = {"data_tests": "tests", "tests": "tests", "constraints": "constraints", "tags": "tags"}
_LISTS |= {"pre_hook": "pre_hook", "pre-hook": "pre_hook"}


class Statement(NamedTuple):
    path: tuple[str, ...]  # the keys down to the value, or to the list that holds it
    value: Any
    listed: bool = False


class Place(NamedTuple):
    """A node of an entry. The entry itself has neither a version nor a column."""

    version: str | None = None
    column: str | None = None

    def below(self, key: str, child: Entry) -> "Place":
        if key == "versions":
            return Place(str(child.get("v")))
        return Place(self.version, str(child.get("name", SELECTOR)))

    @property
    def child_keys(self) -> tuple[str, ...]:
        return () if self.column else ("columns",) if self.version else ("columns", "versions")

    def test_prefix(self, entry_name: str) -> str:
        """How the names of our tests start here. Labels leave it out, to keep the record short."""
        version = self.version and f"v{self.version}"
        return "".join(f"{part}_" for part in (entry_name, version, self.column) if part)


ENTRY = Place()


def walk(node: Entry, place: Place = ENTRY) -> Iterator[tuple[Place, Entry]]:
    yield place, node
    for key in place.child_keys:
        for child in children(node, key):
            yield from walk(child, place.below(key, child))


def statements(node: Entry, test_prefix: str = "") -> dict[str, Statement]:
    found: dict[str, Statement] = {}
    _collect(node, (), test_prefix, found)
    if "v" in node and "access" in node:  # dbt ignores it there, so it satisfies nothing
        found.pop("access")
        _collect(config_of(node), ("config",), test_prefix, found)
    return found


def _collect(node: Entry, above: tuple[str, ...], prefix: str, found: dict[str, Statement]) -> None:
    for key, value in node.items():
        path = (*above, key)
        if key in _LISTS and value:
            items = value if isinstance(value, list) else [value]
            for item in items:
                label = f"{_LISTS[key]}.{_item_label(key, item, prefix)}"
                while label in found and found[label].path == path:
                    label += "+"
                found[label] = Statement(path, item, listed=True)
        elif key in _MAPPINGS and isinstance(value, dict):
            for name, inner in value.items():
                found[f"{key}.{name}"] = Statement((*path, name), inner)
        elif key == "config" and not above and isinstance(value, dict):
            _collect(value, path, prefix, found)
        elif key not in _CHILDREN and value is not None and value != "":
            found[_LISTS.get(key, key)] = Statement(path, value)


def _item_label(key: str, item: Any, prefix: str) -> str:
    if key == "tags":
        return item if isinstance(item, str) and "{" not in item else f"~{digest(item)[:6]}"
    if _LISTS[key] == "pre_hook":
        return f"~{digest(item)[:6]}"
    if key == "constraints":
        constraint = as_mapping(item)
        meaning = {k: v for k, v in constraint.items() if k not in _CONSTRAINT_OPTIONS}
        return f"{constraint.get('type')}{f'~{digest(meaning)[:6]}' if meaning else ''}"
    kind, body = test_parts(item)
    name = body.get("name")
    if not isinstance(name, str) or "{" in name:
        return f"{kind}~{digest(_flat(item))[:6]}"
    return name[len(prefix) :] if prefix and name.startswith(prefix) else f"={name}"


def _flat(test: Any) -> Any:
    """The same with or without `arguments`, which tools such as dbt-autofix add."""
    kind, body = test_parts(test)
    if not isinstance(body.get("arguments"), dict):
        return test
    flat = {key: value for key, value in body.items() if key != "arguments"} | body["arguments"]
    return {"test_name": kind, **flat} if "test_name" in test else {kind: flat}


def essence(label: str, statement: Statement) -> Any:
    """The value. That of a test is in one spelling, and lacks what a user may add to ours."""
    if not label.startswith("tests."):
        return statement.value
    test = read_test(statement.value, None)
    config = {key: value for key, value in test.config.items() if key not in BOOKKEEPING}
    return [test.kind, test.name, test.column, test.arguments, config]


_CONSTRAINT_OPTIONS = frozenset({"type", "name", "warn_unenforced", "warn_unsupported"})


def is_enforced(*nodes: Entry | None) -> bool:
    """Of a version, then its model: the first that says decides."""
    contracts = (config_of(node).get("contract") for node in nodes if node)
    return bool(
        next((as_mapping(c)["enforced"] for c in contracts if "enforced" in as_mapping(c)), 0)
    )


def config_of(node: Entry) -> Entry:
    return as_mapping(node.get("config"))


def digest(value: Any) -> str:
    return f"{crc32(_as_json(value).encode()):08x}"


def without(node: Entry, unwanted: Collection[Statement]) -> Entry:
    """A copy that lacks these statements, and any container that held only them."""
    for statement in unwanted:
        node = _removed(node, statement.path, statement)
    return dict(node)


def _removed(node: Entry, path: tuple[str, ...], statement: Statement) -> Entry:
    key = path[0]
    rest: Any = None
    if len(path) > 1:
        rest = _removed(node[key], path[1:], statement)
    elif statement.listed and isinstance(node[key], list):
        rest = list(node[key])
        rest.remove(statement.value)
    return {k: rest if k == key else v for k, v in node.items() if k != key or rest}


def put(node: Entry, statement: Statement, *, respell: bool = True) -> None:
    """Add a statement where the node already keeps its kind, since dbt refuses both spellings.

    Only `node` itself is changed: the containers inside it are replaced by copies.
    """
    *above, key = _respelled(node, statement.path) if respell else statement.path
    for step in above:
        inner = node.get(step)
        if not isinstance(inner, dict | None):
            raise NotAContainer(step)
        node[step] = dict(inner or {})
        node = node[step]
    if not statement.listed:
        node[key] = statement.value
    elif isinstance(present := node.get(key) or [], list):
        node[key] = [*present, statement.value]
    else:
        node[key] = [present, statement.value]


class NotAContainer(Exception):
    """Text, such as Jinja, stands where we need a mapping."""


def _respelled(node: Entry, path: tuple[str, ...]) -> tuple[str, ...]:
    if path[0] in TEST_KEYS:
        return (next((key for key in TEST_KEYS if key in node), path[0]),)
    if path[0] == "config":
        is_above = path[1] in node and "v" not in node
        return path[1:] if is_above and path[1] not in config_of(node) else path
    is_below = path[0] not in node and path[0] in config_of(node)
    return ("config", *path) if is_below else path
