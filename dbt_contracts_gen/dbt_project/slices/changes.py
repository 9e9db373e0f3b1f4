"""The nodes that dbt may parse differently on the two sides."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dbt_contracts_gen.dbt_project.slices.entries import SECTIONS, name_of
from dbt_contracts_gen.dbt_project.slices.links import Links, called_in, with_families
from dbt_contracts_gen.dbt_project.slices.text import VARIABLE_FILES, Unsliceable
from dbt_contracts_gen.sql.edits.reach import changed_words
from dbt_contracts_gen.system.files import stem_of
from dbt_contracts_gen.yamlio.data import children

_DOCS = re.compile(r"\{%[-+]?\s*docs\s+(\w+)")
# dbt calls these for every node, though no file names them.
_UNNAMED = re.compile(r"generate_(\w+_name|latest_version_pointer_alias)")


class Changes(NamedTuple):
    edited: set[str]  # in their own files
    reached: set[str]  # by a macro, a variable, a folder's config or the like
    words: set[str]  # the macros and variables that were followed to their users
    has_other_refs: bool


def changes_between(old: Links, new: Links, more_words: frozenset[str]) -> Changes:
    sides = old, new
    paths = [p for p in {**old.files, **new.files} if old.files.get(p) != new.files.get(p)]
    words = changed_words(old.macros, new.macros, old.facts, new.facts) | more_words
    if unnamed := sorted(filter(_UNNAMED.fullmatch, words)):
        raise Unsliceable(f"{unnamed[0]} may have changed")
    edited = {name for path in paths for name in _of_file(path, old, new)}
    reached = set[str]()
    for key in old.shared.keys() | new.shared.keys():
        both = [side.shared[key] for side in sides if key in side.shared]
        if len(both) == 1 or both[0].text != both[1].text:
            reached.update(*(shared.names() for shared in both))
    gone = {word for path in paths for word in _defined(path, old) - _defined(path, new)}
    reached.update(*(side.users_of(words | gone) for side in sides))
    edited.update(*[set(side.tested_by(edited | reached)) for side in sides])
    kept = (path for path in paths if path in old.files and path in new.files)
    code = (path for path in kept if path not in new.properties)
    has_other_refs = any(called_in(old.text(path)) != called_in(new.text(path)) for path in code)
    return Changes(
        with_families(edited, sides), with_families(reached, sides), words, has_other_refs
    )


def _defined(path: str, side: Links) -> set[str]:
    """Docs and groups. A node that names one which is gone does not parse."""
    if path in side.properties:
        return {str(group.get("name")) for group in children(side.document(path), "groups")}
    return set(_DOCS.findall(side.text(path))) if path.lower().endswith(".md") else set()


def _of_file(path: str, old: Links, new: Links) -> Iterator[str]:
    side = new if path in new.files else old
    if path in side.code or path in side.seed_files:
        yield stem_of(path)
    elif path in side.properties:
        yield from _of_properties(path, old, new)
    elif not (
        path in (*VARIABLE_FILES, *side.macro_files, *side.snapshot_files)
        or path.startswith(tuple(f"{root}/" for root in side.packages))
        or path.lower().endswith(".md")
    ):
        raise Unsliceable(f"{path} changed")


def _of_properties(path: str, old: Links, new: Links) -> Iterator[str]:
    was, now = old.document(path), new.document(path)
    if now.get("version", 2) != 2:
        raise Unsliceable(f"{path} has another version than 2")
    for section in (section for section in SECTIONS if was.get(section) != now.get(section)):
        before, after = children(was, section), children(now, section)
        is_a_list = after == (now.get(section) or []) and all("name" in entry for entry in after)
        if section == "functions" or not is_a_list:
            raise Unsliceable(f"{path} changed its {section}")
        differing = (e for e in (*before, *after) if before.count(e) != after.count(e))
        yield from (name_of(section, entry) for entry in differing)
