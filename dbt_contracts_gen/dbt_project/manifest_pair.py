"""Two manifests, cut down to the guarded models that differ."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from dbt_contracts_gen.dbt_project.macros_of_tests import kind_of, lost_tests
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_interfaces import day_of, interface_of, location_of
from dbt_contracts_gen.dbt_project.manifest_nodes import ManifestNode, refs_in
from dbt_contracts_gen.dbt_project.manifest_promises import PromiseReader
from dbt_contracts_gen.dbt_project.manifest_targets import Targets
from dbt_contracts_gen.model.interface import Column, Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.promises import Reference, Tier
from dbt_contracts_gen.model.records import replace

_READER_KINDS = ("model", "snapshot", "exposure")


class Reading(Struct, frozen=True):
    """One `ref()` from outside a model to one of its versions."""

    reader: ManifestNode
    model: ManifestNode

    @property
    def is_pinned(self) -> bool:
        return any(ref.name == self.model.name and ref.version for ref in refs_in(self.reader))

    @property
    def location(self) -> Location:
        in_yaml = self.reader.resource_type == "exposure"
        return Location(self.reader.file, ("exposures", ("name", self.reader.name)) * in_yaml)


class ManifestPair(Struct, frozen=True):
    base: Manifest
    head: Manifest
    changed: frozenset[str]  # model names, guarded or not
    before: tuple[Interface, ...]
    after: tuple[Interface, ...]

    @property
    def changed_sources(self) -> set[str]:
        old = self.base.sources
        return {
            node.name
            for key, node in self.head.sources.items()
            if key not in old or _essence(self.base, [old[key]]) != _essence(self.head, [node])
        }


def pair_manifests(base: Manifest, head: Manifest, *, same_target: bool) -> ManifestPair:
    # Types are read as the readers' warehouse does, whichever one CI parsed the head for.
    if base.adapter and base.adapter != head.adapter:
        head = replace(head, adapter=base.adapter)
    targets = Targets(base, head, same_target)
    head = targets.with_aligned_tests()
    running = _without_tests(head, lost_tests(base, head))
    changed: list[str] = []
    before: list[Interface] = []
    after: list[Interface] = []
    for name in {**base.models, **head.models}:
        old, new = base.models.get(name, []), head.models.get(name, [])
        if any(targets.hides(peer, node) for node in new if (peer := _peer(node, old))):
            continue
        new = [targets.aligned(peer, node) if (peer := _peer(node, old)) else node for node in new]
        if _essence(base, old) == _essence(running, new):
            continue
        changed.append(name)
        guarded = [node for node in old if node.is_guarded]
        known = {node.v for node in guarded}
        before += (_for_diff(base, node) for node in guarded)
        after += (
            _for_diff(running, node)
            for node in new
            if node.is_guarded or node.v in known or None in known or (known and not node.v)
        )
    followed = tuple(_follow_renames(interface, after, base, head) for interface in before)
    return ManifestPair(base, head, frozenset(changed), followed, tuple(after))


def _without_tests(manifest: Manifest, kinds: set[str]) -> Manifest:
    if not kinds:
        return manifest
    # Our own are told once, as drift.
    kinds = {kind for kind in kinds if not kind.startswith("dcg_")}
    nodes = {key: node for key, node in manifest.nodes.items() if kind_of(node) not in kinds}
    return replace(manifest, nodes=nodes)


def _peer(node: ManifestNode, family: Sequence[ManifestNode]) -> ManifestNode | None:
    return next((other for other in family if other.v in (node.v, None)), None)


def _essence(manifest: Manifest, family: Sequence[ManifestNode]) -> list[object]:
    """All that an interface is built from, and nothing that the target or the clock sets."""
    return [
        (
            (node.unique_id, node.database, node.schema, node.alias, node.config, node.contract),
            (node.columns, node.constraints, node.access, node.group, node.latest_version),
            node.deprecation_date,
            [
                (test.name, test.config, test.test_metadata, test.raw_code)
                for test in manifest.tests.get(node.unique_id, ())
            ],
            [(test.config, test.raw_code) for test in manifest.shared_tests.get(node.name, ())],
        )
        for node in family
    ]


def _for_diff(manifest: Manifest, node: ManifestNode) -> Interface:
    """Docs in dbt are free to change, so the descriptions of both sides are left out."""
    interface = interface_of(manifest, node)
    reader = PromiseReader(manifest, node, {}, location_of(node))
    # Such a test may be about the other table, so its loss is only told.
    shared = (p for test in manifest.shared_tests.get(node.name, ()) for p in reader.test(test))
    promises = (*interface.promises, *(replace(promise, tier=Tier.WARN) for promise in shared))
    columns = _undescribed(interface.columns)
    return replace(interface, description=None, columns=columns, promises=promises)


def _undescribed(columns: Sequence[Column]) -> tuple[Column, ...]:
    return tuple(replace(c, description=None, children=_undescribed(c.children)) for c in columns)


def _follow_renames(
    old: Interface, after: Sequence[Interface], base: Manifest, head: Manifest
) -> Interface:
    """A reference is kept when it follows its target to a new name."""
    promises = []
    for promise in old.promises:
        was = promise.guarantee
        if (
            isinstance(was, Reference)
            and was.to_model in base.models
            and was.to_model not in head.models
        ):
            now = (p.guarantee for new in after if new.name == old.name for p in new.promises)
            heirs = (r for r in now if isinstance(r, Reference) and r.columns == was.columns)
            promise = replace(promise, guarantee=next(heirs, was))
        promises.append(promise)
    return replace(old, promises=tuple(promises))


def readings(manifest: Manifest, models: Sequence[ManifestNode]) -> Iterator[Reading]:
    """Who refs these model versions directly."""
    wanted = {node.unique_id: node for node in models}
    for reader in (*manifest.nodes.values(), *manifest.exposures.values()) if wanted else ():
        if reader.resource_type in _READER_KINDS and reader.enabled:
            for key in dict.fromkeys(reader.parents):
                model = wanted.get(key)
                if model and (reader.name, reader.resource_type) != (model.name, "model"):
                    yield Reading(reader, model)


def dated_nodes(manifest: Manifest) -> list[ManifestNode]:
    versions = (node for family in manifest.models.values() for node in family)
    return [node for node in versions if node.deprecation_date and node.enabled]


def outline(node: ManifestNode) -> Interface:
    """Enough of a model to name it, date it and point at it."""
    day = day_of(node.deprecation_date)
    return Interface(node.name, node.v, deprecation_date=day, location=location_of(node))
