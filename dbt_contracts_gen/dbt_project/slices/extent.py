"""How far a slice reaches from what has changed, and its files."""

from msgspec import Struct

from dbt_contracts_gen.dbt_project.inputs import DbtInputs
from dbt_contracts_gen.dbt_project.slices.changes import changes_between
from dbt_contracts_gen.dbt_project.slices.entries import METRICS, Parts, entries_kept
from dbt_contracts_gen.dbt_project.slices.links import Links, with_families
from dbt_contracts_gen.dbt_project.slices.text import Unsliceable
from dbt_contracts_gen.system.files import stem_of
from dbt_contracts_gen.yamlio.splice.writer import Writer

STAND_IN = "{{ config(contract={'enforced': false}) }}\nselect 1"
_FEW = 48


class Extent(Struct, frozen=True):
    also: frozenset[str] = frozenset()  # models to treat as changed
    descendants: bool = False
    ancestors: bool = False
    words: frozenset[str] = frozenset()  # macros and variables to treat as changed
    has_other_refs: bool = False  # a model reads others than it did


class Slices(Struct, frozen=True):
    base: dict[str, bytes]
    head: dict[str, bytes]
    extent: Extent  # with what the text has shown
    whole: frozenset[str]
    readers: frozenset[str]  # those of `whole` that lack some of their tests
    without_readers: frozenset[str]
    with_descendants: frozenset[str]  # the names whose every descendant is kept whole
    models_left_out: int


def slice_projects(base: DbtInputs, head: DbtInputs, extent: Extent) -> Slices:
    """Raises `Unsliceable`."""
    sides = Links(base), Links(head)
    if any(side.reads_the_graph() for side in sides):
        raise Unsliceable("a model is written from dbt's `graph`, which holds every other")
    changes = changes_between(*sides, extent.words)
    edited = changes.edited | with_families(set(extent.also), sides)
    changed = edited | changes.reached
    # Most edits to a folder's config change nothing for its readers, who may be very many.
    is_wide = len({name for side in sides for name in side.readers_of(changes.reached)}) > _FEW
    put_off = changes.reached - edited if is_wide else set()
    whole, is_complete = _with_readers(changed - put_off, sides, extent)
    readers = set() if extent.ancestors else whole - changed
    complete = frozenset(whole if is_complete else ())
    whole |= put_off
    if any(METRICS in side.needed_by(whole) for side in sides):
        whole.add(METRICS)
    # An edit that reads other models may be proved the same by any of the models behind those.
    has_other_refs = changes.has_other_refs or extent.has_other_refs
    rivals = sides[1].rivals_of(changed)
    upstream, hollow = _behind(whole, rivals, sides, all_the_way=has_other_refs or extent.ancestors)
    while extent.ancestors and upstream:
        whole |= upstream
        upstream, hollow = _behind(whole, set(), sides, all_the_way=True)
    computed = {name for side in sides for name in side.computed_sources(whole | upstream)}
    old, new = (
        _cut(side, Parts(changed, whole, readers, upstream, hollow, computed)) for side in sides
    )
    shown = Extent(
        extent.also, extent.descendants, extent.ancestors, frozenset(changes.words), has_other_refs
    )
    left_out = len(sides[1].models.keys() - whole - upstream)
    return Slices(
        old,
        new,
        shown,
        frozenset(whole),
        frozenset(readers),
        frozenset(put_off),
        complete,
        left_out,
    )


def _with_readers(
    changed: set[str], sides: tuple[Links, Links], extent: Extent
) -> tuple[set[str], bool]:
    """And whether that is every descendant."""
    whole, last, is_direct = set(changed), changed, True
    # Direct readers are needed. A few more descendants come cheaper now than in a second parse.
    while last and (is_direct or extent.descendants or len(whole) <= _FEW):
        readers = {name for side in sides for name in side.readers_of(last)}
        last = with_families(readers - whole, sides) - whole
        whole |= last
        is_direct = False
    return whole, not last


def _behind(
    whole: set[str], rivals: set[str], sides: tuple[Links, Links], *, all_the_way: bool
) -> tuple[set[str], set[str]]:
    """The names that keep their code and columns, and those that need only be there."""
    upstream, hollow = set[str](), set[str]()
    coming = rivals.union(*(side.needed_by(whole) for side in sides))
    while coming := with_families(coming - whole - upstream, sides) - whole - upstream:
        upstream |= coming
        open_ = {n for n in coming if all_the_way or any(s.may_pass_columns_on(n) for s in sides)}
        behind = {name for side in sides for name in side.named_in_code(coming - open_)}
        behind = with_families(behind - whole - upstream - hollow, sides)
        hollow |= behind
        # A model that may switch itself off, or hide itself, cannot be stood in for.
        coming = {name for name in behind for side in sides if side.configures_itself(name)}
        coming |= {name for side in sides for name in side.named_in_code(open_)}
    return upstream, hollow - upstream - whole


def _cut(side: Links, parts: Parts) -> dict[str, bytes]:
    left_out = side.code | side.properties
    with_code = parts.whole | (parts.upstream & side.models.keys())
    kept = {path: data for path, data in side.files.items() if path not in left_out}
    kept |= {path: side.files[path] for path in side.code if stem_of(path) in with_code}
    for path in (path for name in parts.hollow for path in side.models.get(name, ())):
        kept[f"{path.rpartition('.')[0]}.sql"] = STAND_IN.encode()
    for path in side.files_for(parts.whole | parts.upstream | parts.hollow):
        document = side.document(path)
        sections = {key: list(entries_kept(document, key, parts)) for key in document}
        if smaller := {key: entries for key, entries in sections.items() if entries}:
            kept[path] = Writer().document({"version": 2, **smaller}).encode()
    return kept
