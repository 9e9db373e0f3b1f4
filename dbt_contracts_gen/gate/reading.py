"""The first step of a check: find the two sides, and read no more of them than it takes."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from dbt_contracts_gen import sql
from dbt_contracts_gen.contracts.reading import CONTRACT_ENDINGS
from dbt_contracts_gen.dbt_project.inputs import may_matter_to_dbt
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE
from dbt_contracts_gen.dbt_project.manifest import Manifest, read_manifest
from dbt_contracts_gen.dbt_project.manifest_pair import ManifestPair, dated_nodes, outline
from dbt_contracts_gen.dbt_project.yaml_versions import read_dated_models
from dbt_contracts_gen.gate.contracts import Contracts, contracts_of, refuse_unseen_contracts
from dbt_contracts_gen.gate.databases import touches_databases
from dbt_contracts_gen.gate.manifests import Manifests, manifests_of
from dbt_contracts_gen.gate.request import CheckRequest
from dbt_contracts_gen.gate.sql_sides import read_queries
from dbt_contracts_gen.gate.targets import Target, choose_target
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.versions import ModelVersion
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.project.branches import Branches, branches_of
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.project.root import find_root, stands_alone
from dbt_contracts_gen.settings import SETTINGS_FILE
from dbt_contracts_gen.system.files import Folder
from dbt_contracts_gen.system.git import ci_bases

_NOTHING_GUARDED = "No model is guarded: none has an enforced dbt contract or a data contract."
_CONTRACTS_ONLY = "Only the contracts were compared, and not the dbt project."
_HUB_LATER = "The hub is asked once the base branch names it."
_NO_DBT = "There is no dbt project here."
_NO_VARIABLES = "A manifest holds no variables, so without --base an edit to one is not seen."


class Comparison(Struct, frozen=True, kw_only=True):
    branches: Branches
    contracts: Contracts
    manifests: Manifests | None
    adapter: str | None
    dated: Sequence[Interface]  # every model version that has a deprecation date
    guarded: int | None  # how many model versions; None when they were not all counted
    sees_all_findings: bool  # so a waiver that matches none is stale
    scope: tuple[str, ...] = ()  # notes on what was left unread
    queries: "sql.Judge | None" = None  # None when no SQL can differ
    target: Target | None = None  # None when dbt parsed nothing

    @property
    def pair(self) -> ManifestPair | None:
        return self.manifests.pair if self.manifests else None

    @property
    def notes(self) -> tuple[str, ...]:
        of_dbt = self.manifests.notes if self.manifests else ()
        target = [self.target.note] if self.target else []
        notes = (*self.branches.notes, *self.contracts.notes, *target, *of_dbt, *self.scope)
        notes += tuple(_about_hub(self.branches))
        if self.guarded is None:
            return notes
        count = f"Guarding {counted(self.guarded, 'model version')}."
        return *notes, count if self.guarded else _NOTHING_GUARDED


def _about_hub(branches: Branches) -> Iterator[str]:
    hub = branches.tip.hub
    if hub is None:
        yield from [_HUB_LATER] * bool(branches.head.settings.hub)
        return
    yield from hub.notes
    count = len(hub.subscribers.consumers)
    if count or hub.name in hub.contents.projects:
        yield f"In the hub, {hub.name} has {counted(count, 'subscriber')}."
    else:
        yield f"The hub has nothing from {hub.name}, so no subscriber is known."


def read_comparison(request: CheckRequest) -> Comparison:
    if request.contracts_only and (request.base_manifest or request.head_manifest):
        raise DcgError("--contracts-only reads no manifest", "leave out one of the options")
    files = (request.base_manifest, request.head_manifest)
    base, head = (read_manifest(file) if file else None for file in files)
    if base and head and request.base is None:
        project = _project_of(head, request)
        if not (project and project.disk.repository and ci_bases()):
            return _of_manifests(project, base, head, request)
    return _of_branches(request, base, head)


def _of_manifests(
    project: Project | None, base: Manifest, head: Manifest, request: CheckRequest
) -> Comparison:
    branches = _without_a_base(project) if project else Branches.alone(Project.empty())
    base, head = (one.with_local(branches.head.local_packages) for one in (base, head))
    whole = Manifests.whole(base, head, same_target=False)
    manifests, queries = read_queries(branches, Contracts(), whole, request.variables)
    return Comparison(
        branches=branches,
        queries=queries,
        scope=(_NO_VARIABLES,) if queries else (),
        contracts=Contracts(),
        manifests=manifests,
        adapter=manifests.pair.head.adapter,
        dated=[outline(node) for node in dated_nodes(head)],
        guarded=_count(manifests.guarded),
        sees_all_findings=False,
    )


def _without_a_base(project: Project) -> Branches:
    """The rules are still the main branch's, if git can give them."""
    note = "Without --base, no contract files are compared"
    try:
        found = branches_of(project, None)
    except DcgError:
        return Branches.alone(project, f"{note} and this branch's dcg.yml applies.")
    return Branches(
        found.head, None, found.tip, notes=(f"{note}, and the main branch's dcg.yml applies.",)
    )


def _project_of(manifest: Manifest, request: CheckRequest) -> Project | None:
    """The folder whose settings, waivers and lines go with these manifests."""
    project_dir = request.project_dir
    disk = Folder(find_root(project_dir, need_project=False))
    project = Project(disk, disk, cached_hub=request.cached_hub)
    if project_dir is None and project.is_dbt:
        return project if project.layout.name == manifest.project else None
    has_ours = (disk.root / SETTINGS_FILE).exists() or (disk.root / ".dcg").exists()
    return project if project_dir or has_ours else None


def _of_branches(request: CheckRequest, base: Manifest | None, head: Manifest | None) -> Comparison:
    is_application = not (base or head) and stands_alone(request.project_dir, request.base)
    contracts_only = request.contracts_only or is_application
    needs_dbt = not contracts_only and not (base and head)
    project = Project.open(
        request.project_dir,
        need_dbt=needs_dbt,
        allow_remote_refs=request.allow_remote_refs,
        cached_hub=request.cached_hub,
    )
    # A given manifest is of a branch as it stands, and so are the waivers to be pruned.
    as_merged = not (base or head or request.every_waiver)
    try:
        branches = branches_of(project, request.base, as_merged=as_merged)
    except DcgError:
        if base is None or request.base is not None:
            raise  # only a manifest of the base can stand in for git
        branches = Branches.alone(project)
    project = branches.head
    refuse_unseen_contracts(branches)
    _ = branches.subscribers  # a hub that does not answer ends the run before dbt starts
    if request.target and needs_dbt:
        choose_target(branches, request)  # a misspelt one is refused even when nothing changed
    may_skip = project.is_dbt and not (base or head or request.full_parse)
    if may_skip and _is_untouched(branches) and not touches_databases(branches):
        return _unchanged(branches, Contracts())
    contracts = contracts_of(branches)
    if contracts_only:
        return Comparison(
            branches=branches,
            contracts=contracts,
            manifests=None,
            adapter=project.stated_adapter,
            dated=_dated(project, contracts),
            guarded=_count(contracts.versions),
            sees_all_findings=is_application,
            scope=(_NO_DBT if is_application else _CONTRACTS_ONLY,),
        )
    target = choose_target(branches, request) if needs_dbt else None
    parser = target.parser if target else project.parser()
    manifests = manifests_of(branches, contracts, request, parser, (base, head))
    if manifests is None:
        return _unchanged(branches, contracts)
    manifests, queries = read_queries(branches, contracts, manifests, request.variables)
    guarded = _count(manifests.guarded | contracts.versions)
    is_uncounted = manifests.is_slice and (guarded or _may_hold_promises(project))
    return Comparison(
        branches=branches,
        contracts=contracts,
        manifests=manifests,
        adapter=manifests.pair.head.adapter,
        dated=_dated(project, contracts),
        guarded=None if is_uncounted else guarded,
        sees_all_findings=branches.base is not None,
        queries=queries,
        target=target,
    )


def _count(guarded: set[ModelVersion]) -> int:
    """A model that gains versions lives on in one of them."""
    return len(guarded - {ModelVersion(one.name, None) for one in guarded if one.version})


def _unchanged(branches: Branches, contracts: Contracts) -> Comparison:
    has_promises = _may_hold_promises(branches.head)
    return Comparison(
        branches=branches,
        contracts=contracts,
        manifests=None,
        adapter=None,
        dated=_dated(branches.head, contracts),
        guarded=None if has_promises else 0,
        sees_all_findings=True,
        scope=("No model has changed.",) if has_promises else (),
    )


def _is_untouched(branches: Branches) -> bool:
    """A name with no ending may be a submodule or a link, which could hold anything."""
    changed, sides = branches.changed, (branches.head, branches.base or branches.head)
    return changed is not None and not any(
        path.lower().endswith(CONTRACT_ENDINGS)
        or may_matter_to_dbt(path)
        or "." not in path.rpartition("/")[2]
        for path in changed
        if not path.endswith(".md") or any(b"{%" in (side.tree.read(path) or b"") for side in sides)
    )


def _may_hold_promises(project: Project) -> bool:
    tree, layout = project.tree, project.layout
    if any(tree.files_under(path) for path in project.settings.contract_paths):
        return True
    files = layout.files(tree, layout.model_paths, ".yml", ".yaml", ".sql", ".py")
    return any(b"enforced" in (tree.read(file) or b"") for file in (PROJECT_FILE, *files))


def _dated(project: Project, contracts: Contracts) -> list[Interface]:
    if project.is_dbt:
        return list(read_dated_models(project.tree, project.layout))
    return [i for contract in contracts.after for i in contract.interfaces if i.deprecation_date]
