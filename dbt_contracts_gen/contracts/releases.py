"""How each release of a standard differs from the newest, whose schema alone is installed."""

import re
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.location import Location, Step
from dbt_contracts_gen.rules.lint.newer_than_release import NEWER_THAN_RELEASE

Release = tuple[int, ...]
_CLOSED = "additionalProperties unevaluatedProperties"
# The release that brought a rule; where it stands in the newest schema; and its keywords.
_LATER_RULES: dict[Standard, tuple[tuple[Release, str, str], ...]] = {
    Standard.ODCS: (
        ((3, 1, 0), "$defs/AuthoritativeDefinitions/items", _CLOSED),
        ((3, 1, 0), "$defs/CustomProperty", f"{_CLOSED} required"),
        ((3, 1, 0), "$defs/DataQuality", _CLOSED),
        ((3, 1, 0), "$defs/DataQualityLibrary", "required allOf"),
        ((3, 1, 0), "$defs/DataQualitySql", "allOf"),
        ((3, 1, 0), "$defs/Pricing", _CLOSED),
        ((3, 1, 0), "$defs/Role", _CLOSED),
        ((3, 1, 0), "$defs/Server", _CLOSED),
        ((3, 1, 0), "$defs/ServiceLevelAgreementProperty", _CLOSED),
        ((3, 1, 0), "$defs/StableId", "type pattern"),
        ((3, 1, 0), "$defs/SupportItem", _CLOSED),
        ((3, 1, 0), "$defs/TeamMember", f"{_CLOSED} required"),
    ),
    Standard.DCS: (
        ((1, 2, 1), "$defs/Quality/allOf/3/then", "required"),
        ((1, 2, 1), "$defs/Quality/allOf/3/then/properties", "metric"),
        ((1, 1, 0), "$defs/BaseServer/properties", "roles"),
        ((0, 9, 2), "properties/models/additionalProperties/properties/type", "enum"),
    ),
}
# The release that brought a key or a word, by a pattern for its path and its value.
_COLUMN = r"(properties/\d+|items)"
_LATER_WORDS: dict[Standard, tuple[tuple[Release, str], ...]] = {
    Standard.ODCS: (
        ((3, 1, 0), r"schema/.*/relationships="),
        ((3, 1, 0), rf"schema/.*{_COLUMN}/logicalType=(time|timestamp)"),
        ((3, 2, 0), rf"schema/.*{_COLUMN}/(enum=|logicalType=(map|vector))"),
    ),
    Standard.DCS: (
        ((0, 9, 3), r"models/.*/fields/.*/type=map"),
        ((1, 2, 0), r"models/.*/fields/.*/type=(time|json|variant)"),
    ),
}
_NESTING = ("models", "fields", "schema", "properties", "items")


def declared_release(contract: Contract) -> Release:
    """One that cannot be read counts as the newest."""
    key = "dataContractSpecification" if contract.standard is Standard.DCS else "apiVersion"
    found = re.match(r"v?(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?", str(contract.document.get(key)))
    return tuple(int(part or 0) for part in found.groups()) if found else (99,)


def as_of(release: Release, standard: Standard, newest: dict[str, Any]) -> dict[str, Any]:
    """The newest schema, less the rules that came after that release."""
    later = [rule for rule in _LATER_RULES[standard] if release < rule[0]]
    schema = deepcopy(newest) if later else newest
    for _, pointer, keywords in later:
        node: Any = schema
        for step in pointer.split("/"):
            node = node[int(step)] if isinstance(node, list) else node.get(step, {})
        for keyword in keywords.split():
            node.pop(keyword, None)
    return schema


def newer_words(contract: Contract) -> Iterator[Finding]:
    """The first use of each. We read them whatever the release, so they are only notes."""
    release = declared_release(contract)
    later = [word for word in _LATER_WORDS.get(contract.standard, ()) if release < word[0]]
    for path, value in _entries(contract.document, ()) if later else ():
        word = value if isinstance(value, str) else ""
        for since, pattern in later:
            if re.fullmatch(pattern, f"{'/'.join(map(str, path))}={word}"):
                later.remove((since, pattern))
                used, needed = (
                    f"{path[-1]}: {word}" if word else path[-1],
                    ".".join(map(str, since)),
                )
                message = f"`{used}` came with release {needed}, and the file declares an older one"
                at = Location(contract.file, path)
                yield NEWER_THAN_RELEASE.finding(message, f"declare release {needed}", at)
                break


def _entries(node: Any, path: tuple[Step, ...]) -> Iterator[tuple[tuple[Step, ...], Any]]:
    pairs = node.items() if isinstance(node, dict) else enumerate(node)
    for step, value in pairs:
        yield (*path, step), value
        is_named = path[-1:] in (("models",), ("fields",))
        if isinstance(value, dict | list) and (
            step in _NESTING or isinstance(step, int) or is_named
        ):
            yield from _entries(value, (*path, step))
