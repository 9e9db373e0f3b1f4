"""The manifests of both branches: the ones that were given, or else what dbt parses."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_pair import ManifestPair, pair_manifests
from dbt_contracts_gen.gate.contracts import Contracts
from dbt_contracts_gen.gate.request import CheckRequest
from dbt_contracts_gen.model.versions import ModelVersion
from dbt_contracts_gen.project.branches import Branches


class Manifests(Struct, frozen=True):
    pair: ManifestPair  # of slices, this holds only the direct readers of what changed
    # The base's and the head's, with every descendant of the named models. This may run dbt.
    with_descendants: Callable[[Sequence[str]], tuple[Manifest, Manifest]]
    is_slice: bool = False
    notes: tuple[str, ...] = ()

    @classmethod
    def whole(cls, base: Manifest, head: Manifest, *notes: str, same_target: bool) -> "Manifests":
        pair = pair_manifests(base, head, same_target=same_target)
        return cls(pair, lambda models: (base, head), notes=notes)

    @property
    def guarded(self) -> set[ModelVersion]:
        families = (f for side in (self.pair.base, self.pair.head) for f in side.models.values())
        return {ModelVersion(n.name, n.v) for family in families for n in family if n.is_guarded}


def manifests_of(
    branches: Branches,
    contracts: Contracts,
    request: CheckRequest,
    given: tuple[Manifest | None, Manifest | None],
) -> Manifests | None:
    """None when nothing that dbt reads has changed."""
    base, head = given
    project, earlier = branches.head, branches.base
    parser = project.parser(request.target or branches.tip.settings.check.target, request.variables)
    if base is None and not (earlier and earlier.is_dbt):
        head = head or parser.whole(project.tree)
        note = "The base branch has no dbt project, so every model is new."
        return Manifests.whole(
            Manifest(head.project, head.adapter, {}), head, note, same_target=True
        )
    if base or head or earlier is None:
        head = head or parser.whole(project.tree)
        base = base or parser.whole((earlier or project).tree)
        return Manifests.whole(base, head, same_target=False)
    new, old = parser.inputs(project.tree), parser.inputs(earlier.tree)
    also = contracts.changed_models
    if old.files == new.files and not also and not request.full_parse:
        return None
    # What a consumer needs is held against the whole model, so a stand-in will not do.
    reads = (read for consumer in project.consumers for read in consumer.reads)
    contracted = {model.name for contract in contracts.after for model in contract.interfaces}
    also |= {read.model for read in reads if read.has_needs} - contracted
    parsed = parser.both(old, new, also, sliced=not request.full_parse)
    if parsed.slices is None:
        return Manifests.whole(parsed.base, parsed.head, same_target=True)
    complete = parsed.slices.with_descendants

    def with_descendants(models: Sequence[str]) -> tuple[Manifest, Manifest]:
        is_there = complete.issuperset(models)
        found = parsed if is_there else parser.both(old, new, models, sliced=True, descendants=True)
        return found.base, found.head

    pair = pair_manifests(parsed.base, parsed.head, same_target=True)
    note = "dbt parsed only the models that this change can affect."
    return Manifests(pair, with_descendants, is_slice=True, notes=(note,))
