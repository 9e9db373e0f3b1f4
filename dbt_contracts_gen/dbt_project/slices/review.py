"""A slice is cut from text alone. What dbt then finds in it may show that it was too small."""

import json

from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_graph import macros_in, setup_in
from dbt_contracts_gen.dbt_project.manifest_nodes import ManifestNode
from dbt_contracts_gen.dbt_project.slices.extent import STAND_IN, Extent, Slices
from dbt_contracts_gen.dbt_project.slices.text import Unsliceable
from dbt_contracts_gen.model.graph import SqlFacts
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import dbt_version, version_order
from dbt_contracts_gen.sql.edits.reach import changed_words, definitions
from dbt_contracts_gen.sql.macros import with_callers


def extent_needed(slices: Slices, base: Manifest, head: Manifest) -> Extent:
    """Raises `Unsliceable`."""
    for side in (base, head):
        whole = (n for n in side.nodes.values() if n.name in slices.whole)
        parents = (side.nodes[key] for node in whole for key in node.parents if key in side.nodes)
        if stand_in := next(
            (p for p in parents if json.loads(bytes(p.raw_code)) == STAND_IN), None
        ):
            raise Unsliceable(f"a model works out the name {stand_in.name}")
    old, new = macros_in(base), macros_in(head)
    own = (name for package, some in new.items() if package != "dbt" for name in some)
    if any(name.endswith("generate_alias_name") for name in own) and _tables(head) - _tables(base):
        raise Unsliceable("a macro names the tables, so a model that is left out may have that one")
    before, after = (SqlFacts(setup=setup_in(side)) for side in (base, head))
    words = changed_words(old, new, before, after) | slices.extent.words
    if words:  # dbt's own macros may call one that the project overrides
        words = with_callers(words, {*definitions(old, before), *definitions(new, after)})
    kept = ((n, head.nodes.get(key)) for key, n in base.nodes.items() if n.resource_type == "model")
    has_other_refs = any(
        b and _parent_names(a.parents) != _parent_names(b.parents) for a, b in kept
    )
    has_other_refs |= slices.extent.has_other_refs
    also = slices.extent.also | (slices.without_readers & _needing_readers(base, head))
    return replace(slices.extent, also=also, words=frozenset(words), has_other_refs=has_other_refs)


def _tables(manifest: Manifest) -> set[tuple[str, str]]:
    nodes = (node for node in manifest.nodes.values() if node.resource_type != "test")
    return {(node.unique_id, node.relation_name) for node in nodes if node.relation_name}


def _needing_readers(base: Manifest, head: Manifest) -> set[str]:
    """Those that `ref()` finds changed, and those whose newest version a reader may have pinned."""
    old, new = ({**side.nodes, **side.sources} for side in (base, head))
    found = set()
    for key, node in (old | new).items():
        is_changed = key not in old or key not in new or _as_read(old[key]) != _as_read(node)
        latest = dbt_version(node.latest_version)
        if is_changed or version_order(node.v) > version_order(latest):
            found.add(node.source_name or node.name)
    return found


def _as_read(node: ManifestNode) -> object:
    config = node.settings
    access = node.access, config.access, node.group, config.group, node.latest_version
    return node.relation_name, access, bytes(config.event_time), config.materialized == "ephemeral"


def _parent_names(keys: tuple[str, ...]) -> set[str]:
    """Whatever their versions."""
    return {key.split(".")[2] if key.startswith("model.") else key for key in keys}
