"""The nodes that an edit may have touched, going by their text alone. It loads no parser."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dbt_contracts_gen.model.graph import TABLE_KINDS, Graph, Macros, Node, SqlFacts
from dbt_contracts_gen.model.semver import version_order
from dbt_contracts_gen.sql.edits.functions import edited_functions
from dbt_contracts_gen.sql.macros import ANY_MACRO, short_name, with_callers, words_in

_WORD = re.compile(r"\w+")
_PLAIN_TAG = re.compile(r"(?<!')\{\{\s*(?:ref|source)\([\w\s'\",=.-]*\)\s*\}\}")


class Pair(NamedTuple):
    old: Node | None
    new: Node | None


def pair_nodes(base: Graph, head: Graph) -> dict[str, Pair]:
    """By the base's id. A model that gets its first versions lives on in the lowest."""
    old, new = ({k: n for k, n in g.nodes.items() if n.kind in TABLE_KINDS} for g in (base, head))
    pairs = {key: Pair(node, new.pop(key, None)) for key, node in old.items()}
    unpaired = {key: pair.old for key, pair in pairs.items() if pair.old and not pair.new}
    for key, node in sorted(unpaired.items(), key=lambda item: version_order(item[1].version)):
        family = (n for n in head.tables.get(node.name, ()) if n.package == node.package)
        heir = next((n for n in family if None in (n.version, node.version)), None)
        if heir and heir.id in new and heir.kind is node.kind:
            pairs[key] = Pair(node, new.pop(heir.id))
    return pairs | {key: Pair(None, node) for key, node in new.items()}


def changed_words(old: Macros, new: Macros, before: SqlFacts, after: SqlFacts) -> set[str]:
    """Jinja that holds none of these words renders as it did."""
    every = {(package, name) for side in (old, new) for package in side for name in side[package]}
    found = {
        word
        for package, name in every
        if old.get(package, {}).get(name) != new.get(package, {}).get(name)
        for word in (name, short_name(name))
    }
    found |= {ANY_MACRO} if found else set()
    if before.dispatch != after.dispatch:
        found.add("dispatch")
    for keys, _ in _variables(before) ^ _variables(after):
        found |= {"var", *_WORD.findall(keys[-1])}
    found |= edited_functions(old, new, before, after)
    if not found:
        return found
    return with_callers(found, {*definitions(old, before), *definitions(new, after)})


def definitions(macros: Macros, facts: SqlFacts) -> Iterator[tuple[str, str]]:
    """Each word that stands for other Jinja, with that Jinja."""
    yield from (item for sources in macros.values() for item in sources.items())
    for keys, value in _variables(facts):
        yield from ((word, value) for word in ("var", *_WORD.findall(keys[-1])) if "{" in value)


def _variables(facts: SqlFacts) -> set[tuple[tuple[str, ...], str]]:
    """A mapping may be one variable, or those of a package, so it counts as both."""
    found = set[tuple[tuple[str, ...], str]]()
    for package, variables in (("", facts.variables), *facts.package_variables.items()):
        for name, value in variables.items():
            inner = value.items() if isinstance(value, dict) else ()
            found.add(((package, str(name)), repr(value)))
            found.update(((package, str(name), str(key)), repr(one)) for key, one in inner)
    return found


def holds_any(code: str, words: set[str]) -> bool:
    """The name of a warehouse's function has no case."""
    return not words.isdisjoint(words_in(f"{code} {code.lower()}"))


def touched(
    pairs: dict[str, Pair], changed: set[str], key_of: dict[str, str], *, same_target: bool
) -> Iterator[str]:
    """`key_of` gives the key of each id in the head."""
    both = ((key, old, new) for key, (old, new) in pairs.items() if old and new)
    moved = {key: a for key, a, b in both if _as_seen(a, same_target) != _as_seen(b, same_target)}
    for key, (old, new) in pairs.items():
        if old is None or new is None:
            yield key
            continue
        text = f"{new.code} {new.hooks}"
        parents = [moved[parent] for parent in old.parents if parent in moved]
        may_look = "{" in _PLAIN_TAG.sub("", text) or new.is_microbatch or not new.is_sql
        if (
            (old.code, old.hooks, old.storage, old.seed_types, old.is_sql)
            != (new.code, new.hooks, new.storage, new.seed_types, new.is_sql)
            or set(old.parents) != {key_of.get(parent, parent) for parent in new.parents}
            or (new.has_dbt_contract and old.declared != new.declared)
            or (changed and holds_any(text, changed))
            or (may_look and (parents or old.stamp != new.stamp))
            or any(p.name in new.unpinned or f"{p.address[2]}." in text.lower() for p in parents)
        ):
            yield key


def _as_seen(node: Node, same_target: bool) -> object:
    """What `ref()` tells a reader of it."""
    address = node.address if same_target else node.address[2]
    return address, node.event_time, node.latest_version, node.materialized == "ephemeral"
