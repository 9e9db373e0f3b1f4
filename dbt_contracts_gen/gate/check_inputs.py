"""The two sides of a check: contracts and manifests, from git, from dbt or from files."""

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path

from msgspec import Struct, field

from dbt_contracts_gen.compare.changes import BaseUnreadable
from dbt_contracts_gen.dbt_project.manifest import Manifest, read_manifest
from dbt_contracts_gen.dbt_project.manifest_pair import (
    ManifestPair,
    dated_nodes,
    outline,
    pair_manifests,
)
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.settings import Settings
from dbt_contracts_gen.system.files import FileTree, Folder


class CheckRequest(Struct, frozen=True):
    today: date
    project_dir: Path | None = None
    base: str | None = None
    base_manifest: Path | None = None
    head_manifest: Path | None = None
    contracts_only: bool = False
    warn_only: bool = False
    full_parse: bool = False
    target: str | None = None
    variables: str | None = None
    allow_remote_refs: bool = False


class Sides(Struct, frozen=True):
    tree: Folder | None = None  # the working tree; None with manifests of some other project
    base_tree: FileTree | None = None  # at the merge base
    policy_tree: FileTree | None = None  # at the base branch's tip; with no git, the working tree
    settings: Settings = field(default_factory=Settings)  # from `policy_tree`
    head_settings: Settings = field(default_factory=Settings)
    adapter: str | None = None
    # Both are empty when the change touches no file that either could depend on.
    before: Sequence[Contract] = ()
    after: Sequence[Contract] = ()
    unreadable: Sequence[BaseUnreadable] = ()
    manifests: ManifestPair | None = None  # may be of slices, which hold only direct readers
    # Manifests (base, head) that hold every descendant of the named models. This may run dbt.
    lineage: Callable[[Sequence[str]], tuple[Manifest, Manifest]] | None = None
    dated: Sequence[Interface] = ()  # every model version that has a deprecation date
    sees_all_findings: bool = False  # so a waiver that matches none is stale
    guarded: int | None = None  # how many model versions; None when they were not all counted
    notes: tuple[str, ...] = ()


def gather(request: CheckRequest) -> Sides:
    if request.contracts_only and (request.base_manifest or request.head_manifest):
        raise DcgError("--contracts-only reads no manifest", "leave out one of the options")
    files = (request.base_manifest, request.head_manifest)
    base, head = (read_manifest(file) if file else None for file in files)
    if base and head and request.base is None:
        return _from_manifests(request, base, head)
    from dbt_contracts_gen.gate.check_branches import from_branches

    return from_branches(request, base, head)


def with_manifests(sides: Sides, base: Manifest, head: Manifest, *, same_target: bool) -> Sides:
    pair = pair_manifests(base, head, same_target=same_target)
    guarded = {
        (node.name, node.v)
        for manifest in (base, head)
        for family in manifest.models.values()
        for node in family
        if node.is_guarded
    }
    guarded.update((i.name, i.version) for c in (*sides.before, *sides.after) for i in c.interfaces)
    return replace(
        sides,
        manifests=pair,
        lineage=lambda models: (base, head),
        adapter=pair.head.adapter,
        guarded=len(guarded),
    )


def _from_manifests(request: CheckRequest, base: Manifest, head: Manifest) -> Sides:
    sides = Sides(dated=[outline(node) for node in dated_nodes(head)])
    if tree := _project_of(head, request.project_dir):
        from dbt_contracts_gen.gate.check_branches import from_branches
        from dbt_contracts_gen.governance.settings import read_settings
        from dbt_contracts_gen.system.git import ci_bases

        if ci_bases() and any((f / ".git").exists() for f in (tree.root, *tree.root.parents)):
            return from_branches(request, base, head)
        settings = read_settings(tree)
        note = "Without --base, no contract files are compared and this branch's dcg.yml applies."
        sides = replace(
            sides,
            tree=tree,
            policy_tree=tree,
            settings=settings,
            head_settings=settings,
            notes=(note,),
        )
    return with_manifests(sides, base, head, same_target=False)


def _project_of(manifest: Manifest, project_dir: Path | None) -> Folder | None:
    """The folder whose settings, waivers and lines go with these manifests."""
    from dbt_contracts_gen.project.workspace import PROJECT_FILE, find_root

    tree = Folder(find_root(project_dir, need_project=False))
    if project_dir or tree.read(PROJECT_FILE) is None:
        has_ours = (tree.root / "dcg.yml").exists() or (tree.root / ".dcg").exists()
        return tree if project_dir or has_ours else None
    from dbt_contracts_gen.dbt_project.layout import read_project

    return tree if read_project(tree).name == manifest.project else None
