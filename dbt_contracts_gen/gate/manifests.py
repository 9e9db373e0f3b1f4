"""The manifests of both branches: the ones that were given, or else what dbt parses."""

from collections.abc import Callable, Collection
from functools import partial

from msgspec import Struct

from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_pair import ManifestPair, pair_manifests
from dbt_contracts_gen.dbt_project.parser import Parsed, Parser
from dbt_contracts_gen.dbt_project.slices.extent import Extent
from dbt_contracts_gen.gate.contracts import Contracts
from dbt_contracts_gen.gate.request import CheckRequest
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.versions import ModelVersion
from dbt_contracts_gen.project.branches import Branches
from dbt_contracts_gen.system.files import stem_of

_SLICED = "dbt parsed only the models that this change can affect."


class Manifests(Struct, frozen=True):
    pair: ManifestPair  # of slices, this may hold no more than the direct readers of what changed
    is_one_target: bool
    notes: tuple[str, ...] = ()
    complete: frozenset[str] = frozenset()  # the names whose every descendant a slice holds
    parse_more: Callable[[Collection[str]], "Manifests"] | None = None  # for slices

    @classmethod
    def whole(cls, base: Manifest, head: Manifest, *notes: str, same_target: bool) -> "Manifests":
        return cls(pair_manifests(base, head, same_target=same_target), same_target, notes)

    @property
    def is_slice(self) -> bool:
        return self.parse_more is not None

    @property
    def guarded(self) -> set[ModelVersion]:
        families = (f for side in (self.pair.base, self.pair.head) for f in side.models.values())
        return {ModelVersion(n.name, n.v) for family in families for n in family if n.is_guarded}

    def widened(self, names: Collection[str]) -> "Manifests":
        """With every descendant of these. This may run dbt."""
        wanted = {name.partition(".")[0] for name in names}  # a source goes by its first name
        return self if not self.parse_more or wanted <= self.complete else self.parse_more(wanted)


def manifests_of(
    branches: Branches,
    contracts: Contracts,
    request: CheckRequest,
    parser: Parser,
    given: tuple[Manifest | None, Manifest | None],
) -> Manifests | None:
    """None when nothing that dbt reads has changed."""
    project, earlier = branches.head, branches.base
    base, head = (one and one.with_local(project.local_packages) for one in given)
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
    also = contracts.changed_models | set(map(stem_of, edited_seeds(branches)))
    if (
        (old.inputs.files, old.profile) == (new.inputs.files, new.profile)
        and not also
        and not request.full_parse
    ):
        return None
    # What a consumer needs is held against the whole model, so a stand-in will not do.
    reads = (read for consumer in project.consumers for read in consumer.reads)
    contracted = {model.name for contract in contracts.after for model in contract.interfaces}
    also |= {read.model for read in reads if read.has_needs} - contracted
    extent = Extent(frozenset(also), ancestors=request.examples)
    return _parsed(partial(parser.both, old, new), None if request.full_parse else extent)


def _parsed(parse: Callable[[Extent | None], Parsed], extent: Extent | None) -> Manifests:
    parsed = parse(extent)
    if parsed.slices is None:
        return Manifests.whole(parsed.base, parsed.head, same_target=True)
    so_far = parsed.slices.extent

    def parse_more(names: Collection[str]) -> Manifests:
        return _parsed(parse, replace(so_far, also=so_far.also.union(names), descendants=True))

    pair = pair_manifests(parsed.base, parsed.head, same_target=True)
    if affected := pair.changed & parsed.slices.readers:  # as when a test's other table is gone
        return _parsed(parse, replace(so_far, also=so_far.also | affected))
    return Manifests(pair, True, (_SLICED,), parsed.slices.with_descendants, parse_more)


def edited_seeds(branches: Branches) -> frozenset[str]:
    head, base = branches.head, branches.base
    if not (base and base.is_dbt and head.is_dbt):
        return frozenset()
    changed = branches.changed
    if changed is not None and not any(path.lower().endswith(".csv") for path in changed):
        return frozenset()
    files = head.layout.files(head.tree, head.layout.seed_paths, ".csv")
    suspects = files if changed is None else set(files).intersection(changed)
    return frozenset(f for f in suspects if head.facts.read_file(f) != base.facts.read_file(f))
