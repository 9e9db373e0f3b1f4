"""Tells a real change from what differs only because two manifests come from two targets."""

import dataclasses
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
from msgspec.structs import replace

from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_nodes import ManifestNode, decoded, mapping

_BY_TARGET = r"\btarget\b|\benv_var\b"
_TEST_SETTINGS = ("enabled", "severity", "where", "error_if", "limit")
_SETTINGS = ("materialized", "grants", "alias", "schema", "database")


@dataclass(frozen=True)
class Targets:
    base: Manifest
    head: Manifest
    known_same: bool  # we parsed both ourselves

    def hides(self, old: ManifestNode, new: ManifestNode) -> bool:
        """Whether the new node is disabled only for its target, so that little is known of it."""
        switched = old.enabled and not new.enabled
        return switched and not self.known_same and _follows_target(old, new, "enabled")

    def with_aligned_tests(self) -> Manifest:
        """The head, with each test as strict as it would be on the base's target."""
        aligned = {}
        for new in () if self.known_same else (*self.head.nodes.values(), *self.head.disabled):
            old = self.base.nodes.get(new.unique_id)
            if old and new.resource_type == "test" and old.config != new.config:
                aligned[new.unique_id] = _steadied(old, new, _TEST_SETTINGS)
        return (
            dataclasses.replace(self.head, nodes={**self.head.nodes, **aligned})
            if aligned
            else self.head
        )

    def aligned(self, old: ManifestNode, new: ManifestNode) -> ManifestNode:
        """The new node as it would be on the old one's target."""
        if not self.known_same and old.config != new.config:
            new = _steadied(old, new, _SETTINGS)
        if (old.database, old.schema, old.alias, old.config) == (
            new.database,
            new.schema,
            new.alias,
            new.config,
        ):
            return new
        return replace(
            new,
            database=self._place(old, new, "database"),
            schema=self._place(old, new, "schema"),
            alias=self._alias(old, new),
        )

    def _place(self, old: ManifestNode, new: ManifestNode, part: str) -> str | None:
        was: str | None = getattr(old, part)
        now: str | None = getattr(new, part)
        asked_before, asked_now = (_lower(getattr(node.settings, part)) for node in (old, new))
        is_same = _lower(was) == _lower(now)
        if asked_before == asked_now:
            moved = not is_same and self._is_same_target(old, new, part)
            return now if moved else was
        if not is_same:
            return now
        # Many projects ignore a custom schema outside production, where it does move the table.
        spelled_out = _lower(now) in (asked_before, asked_now)
        return was if spelled_out else f"{asked_now or 'the default'} (by its config)"

    def _alias(self, old: ManifestNode, new: ManifestNode) -> str | None:
        asked_same = (old.settings.alias, old.v) == (new.settings.alias, new.v)
        custom = old.settings.alias or self._macro(self.base, "alias")
        by_target = asked_same and custom and not self._is_same_target(old, new, "alias")
        return old.alias if by_target else new.alias

    def _is_same_target(self, old: ManifestNode, new: ManifestNode, part: str) -> bool:
        if self.known_same or self._macro(self.base, part) != self._macro(self.head, part):
            return True
        if part == "alias" or _follows_target(old, new, part):
            return False
        # Its neighbours stayed where it was, so it is not the target that differs.
        return (
            old.database,
            old.schema,
            old.settings.database,
            old.settings.schema,
        ) in self._unmoved

    @cached_property
    def _unmoved(self) -> set[tuple[str | None, ...]]:
        return {
            (old.database, old.schema, old.settings.database, old.settings.schema)
            for key, old in self.base.nodes.items()
            if (new := self.head.nodes.get(key))
            and old.resource_type == "model"
            and (old.database, old.schema) == (new.database, new.schema)
        }

    def _macro(self, manifest: Manifest, part: str) -> list[str]:
        """The words of the project's own macro that names this part of an address."""
        raw = manifest.macros.get(f"macro.{manifest.project}.generate_{part}_name")
        sql = str(mapping(raw).get("macro_sql", "")) if raw else ""
        return re.findall(r"\w+|[^\w\s-]", re.sub(r"(?s)\{#.*?#\}", "", sql))


def _steadied(old: ManifestNode, new: ManifestNode, keys: tuple[str, ...]) -> ManifestNode:
    steady = {key: getattr(old.settings, key) for key in keys if _follows_target(old, new, key)}
    return replace(new, config=replace(new.settings, **steady))


def _follows_target(old: ManifestNode, new: ManifestNode, key: str) -> bool:
    """Whether both sides set this with the same Jinja, which reads the target."""
    before, after = (_jinja_for(node, key) for node in (old, new))
    return before == after and bool(re.search(_BY_TARGET, before))


def _jinja_for(node: ManifestNode, key: str) -> str:
    # dbt keeps the Jinja of YAML config, and renders that of a `config()` call.
    call = re.search(
        rf"\b{key}\s*=([^\n]*?)(?:,\s*\w+\s*=[^=]|$)", decoded(node.raw_code, str, ""), re.M
    )
    if call and re.search(_BY_TARGET, call[1]):
        return call[1]
    written: Any = mapping(node.unrendered_config).get(key)
    text = msgspec.json.encode(written).decode()
    return text if "{{" in text or "{%" in text else ""


def _lower(name: str | None) -> str | None:
    return name and name.lower()
