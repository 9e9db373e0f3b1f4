"""The two sides of a check when they are a merge base and the working tree."""

import posixpath
from collections.abc import Sequence

from dbt_contracts_gen.compare.changes import BaseUnreadable
from dbt_contracts_gen.dbt_project.dated_models import read_dated_models
from dbt_contracts_gen.dbt_project.inputs import may_matter_to_dbt
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE, read_project
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.profiles import profile_adapter
from dbt_contracts_gen.gate.check_inputs import CheckRequest, Sides, with_manifests
from dbt_contracts_gen.governance.consumers import read_consumers
from dbt_contracts_gen.governance.settings import read_settings
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.project.workspace import open_workspace
from dbt_contracts_gen.settings import SETTINGS_FILE, Settings
from dbt_contracts_gen.system.files import FileTree, Folder
from dbt_contracts_gen.system.git import Repository
from dbt_contracts_gen.system.git_tree import CommitTree

_MAY_BE_CONTRACT = (".yml", ".yaml", ".json", ".avsc")
_EMPTY_TREE = ("hash-object", "-t", "tree", "--stdin")


def from_branches(request: CheckRequest, base: Manifest | None, head: Manifest | None) -> Sides:
    needs_dbt = not request.contracts_only and not (base and head)
    workspace = open_workspace(request.project_dir, need_project=needs_dbt)
    tree = workspace.tree
    sides = Sides(
        tree=tree, policy_tree=tree, settings=workspace.settings, head_settings=workspace.settings
    )
    is_project = tree.read(PROJECT_FILE) is not None
    changed: list[str] | None = None
    try:
        sides, changed = _with_base(sides, tree, request.base)
    except DcgError:
        if base is None or request.base is not None:
            raise  # only a manifest of the base can stand in for git
    if is_project and not (base or head or request.full_parse) and _is_untouched(changed):
        return replace(_unchanged(sides, tree), dated=_dated(sides, tree), sees_all_findings=True)
    sides = _with_contracts(sides, tree, request, changed)
    sides = replace(sides, dated=_dated(sides, tree))
    if not request.contracts_only:
        return _with_dbt(sides, tree, request, base, head)
    profile = read_project(tree).profile if is_project else None
    return replace(
        sides,
        adapter=workspace.settings.adapter or (profile and profile_adapter(tree, profile)),
        guarded=len({i.label for c in (*sides.before, *sides.after) for i in c.interfaces}),
        notes=(*sides.notes, "Only the contracts were compared, and not the dbt project."),
    )


def _is_untouched(changed: Sequence[str] | None) -> bool:
    """A name with no ending may be a submodule or a link, which could hold anything."""
    return changed is not None and not any(
        path.lower().endswith(_MAY_BE_CONTRACT)
        or may_matter_to_dbt(path)
        or "." not in path.rpartition("/")[2]
        for path in changed
        if not path.endswith(".md")
    )


def _unchanged(sides: Sides, tree: Folder) -> Sides:
    if not _may_hold_promises(sides, tree):
        return replace(sides, guarded=0)
    return replace(sides, notes=(*sides.notes, "No model has changed."))


def _with_base(sides: Sides, tree: Folder, ref: str | None) -> tuple[Sides, list[str] | None]:
    repository = Repository.find(tree.root)
    if ref is None and repository.commit_of("HEAD") is None:
        nothing = repository.tree(repository.run(*_EMPTY_TREE).decode().strip())
        return replace(sides, base_tree=nothing, notes=("There is no commit yet.",)), None
    base = repository.merge_base(ref)
    base_tree = _project_in(repository, base.commit, tree)
    tip = base_tree if base.tip == base.commit else _project_in(repository, base.tip, tree)
    notes = [f"Compared with {base.ref} at {base.commit[:8]}."]
    try:
        settings = read_settings(tip)
    except DcgError as error:
        settings = Settings()
        notes.append(
            f"The base branch's {SETTINGS_FILE} is not valid, so the defaults apply: {error.cause}."
        )
    changed = repository.changed_files(base.commit)
    if SETTINGS_FILE in changed and settings.check != sides.head_settings.check:
        notes.append(
            f"The `check` settings in this branch's {SETTINGS_FILE} apply once it is merged."
        )
    sides = replace(
        sides, base_tree=base_tree, policy_tree=tip, settings=settings, notes=tuple(notes)
    )
    return sides, changed if base_tree.prefix == repository.prefix else None


def _project_in(repository: Repository, commit: str, head: Folder) -> CommitTree:
    """The project as that commit has it, even if its folder has moved since."""
    tree = repository.tree(commit)
    if tree.read(PROJECT_FILE) or not head.read(PROJECT_FILE):
        return tree
    files = (name for name in tree.names if posixpath.basename(name) == PROJECT_FILE)
    gone = (name for name in files if not (repository.top / name).exists())
    others = [repository.tree(commit, name.removesuffix(PROJECT_FILE)) for name in gone]
    name = read_project(head).name
    return next(
        (other for other in others if len(others) == 1 or read_project(other).name == name), tree
    )


def _may_hold_promises(sides: Sides, tree: Folder) -> bool:
    if any(tree.files_under(path) for path in sides.head_settings.contract_paths):
        return True
    project = read_project(tree)
    files = (
        PROJECT_FILE,
        *project.files(tree, project.model_paths, ".yml", ".yaml", ".sql", ".py"),
    )
    return any(b"enforced" in (tree.read(file) or b"") for file in files)


def _dated(sides: Sides, tree: Folder) -> list[Interface]:
    if tree.read(PROJECT_FILE):
        return list(read_dated_models(tree))
    return [i for contract in sides.after for i in contract.interfaces if i.deprecation_date]


def _with_contracts(
    sides: Sides, tree: Folder, request: CheckRequest, changed: list[str] | None
) -> Sides:
    paths = sides.head_settings.contract_paths
    base_paths = _contract_paths(sides.base_tree, paths) if sides.base_tree else ()
    places = [(tree, paths), (sides.base_tree or tree, base_paths)]
    if not any(side.files_under(path) for side, named in places for path in named):
        return sides
    from dbt_contracts_gen.contracts.formats.refs import Documents
    from dbt_contracts_gen.contracts.reading import contract_files, read_contracts, read_if_contract

    fetch = None
    if request.allow_remote_refs:
        from dbt_contracts_gen.system.http import fetch_document

        fetch = fetch_document
    after = read_contracts(tree, paths, fetch=fetch)
    if not isinstance(sides.base_tree, CommitTree):
        note = "Git has no base here, so the contract files were checked only for drift."
        return replace(sides, before=after, after=after, notes=(*sides.notes, note))
    touched = set(changed or ())
    same = {
        c.file: c
        for c in after
        if changed is not None and touched.isdisjoint(_names_of(tree, c.file, *c.includes))
    }
    files = contract_files(sides.base_tree, base_paths)
    sides.base_tree.load(file for file in files if file not in same)
    documents = Documents(sides.base_tree, fetch)
    before, unreadable = [], []
    for file in files:
        try:
            before.append(same.get(file) or read_if_contract(sides.base_tree, file, documents))
        except DcgError as error:
            unreadable.append(BaseUnreadable(model=None, at=Location(file), cause=error.cause))
    return replace(sides, before=list(filter(None, before)), after=after, unreadable=unreadable)


def _names_of(tree: Folder, *files: str) -> set[str]:
    """Git knows a file behind a link by its real name."""
    return {*files, *(tree.relative((tree.root / file).resolve()) for file in files)}


def _contract_paths(base_tree: FileTree, of_head: tuple[str, ...]) -> tuple[str, ...]:
    try:
        own = read_settings(base_tree).contract_paths
    except DcgError:
        own = ()
    return tuple(path for path in dict.fromkeys((*own, *of_head)) if base_tree.holds(path))


def models_with_changed_contracts(
    before: Sequence[Contract], after: Sequence[Contract]
) -> set[str]:
    old, new = (
        {(i.label, i.keys.source): (i, c.version, c.status) for c in side for i in c.interfaces}
        for side in (before, after)
    )
    differing = (old.get(key) or new[key] for key in {**old, **new} if old.get(key) != new.get(key))
    models = [interface for interface, _, _ in differing]
    sources = (getattr(i.keys.source, "name", i.keys.source) for i in models if i.keys.source)
    return {*(interface.name for interface in models), *map(str, sources)}


def _with_dbt(
    sides: Sides, tree: Folder, request: CheckRequest, base: Manifest | None, head: Manifest | None
) -> Sides:
    from dbt_contracts_gen.project.manifests import Parser

    parser = Parser(tree, request.target or sides.settings.check.target, request.variables)
    base_tree = sides.base_tree
    sides = replace(sides, sees_all_findings=base_tree is not None)
    if base is None and not (base_tree and base_tree.read(PROJECT_FILE)):
        head = head or parser.whole(tree)
        sides = replace(sides, notes=(*sides.notes, "The base has no dbt project, so all is new."))
        return with_manifests(
            sides, Manifest(head.project, head.adapter, {}), head, same_target=True
        )
    if base or head or base_tree is None:
        head = head or parser.whole(tree)
        return with_manifests(
            sides, base or parser.whole(base_tree or tree), head, same_target=False
        )
    new, old = parser.inputs(tree), parser.inputs(base_tree)
    also = models_with_changed_contracts(sides.before, sides.after)
    if old.files == new.files and not also and not request.full_parse:
        return _unchanged(sides, tree)
    # What a consumer needs is held against the whole model, so a stand-in will not do.
    reads = (r for consumer in read_consumers(tree, sides.head_settings) for r in consumer.reads)
    contracted = {model.name for contract in sides.after for model in contract.interfaces}
    also |= {read.model for read in reads if read.has_needs} - contracted
    parsed = parser.both(old, new, also, sliced=not request.full_parse)
    sides = with_manifests(sides, parsed.base, parsed.head, same_target=True)
    if parsed.slices is None:
        return sides
    complete = parsed.slices.with_descendants

    def lineage(models: Sequence[str]) -> tuple[Manifest, Manifest]:
        found = (
            parsed
            if complete.issuperset(models)
            else parser.both(old, new, models, sliced=True, descendants=True)
        )
        return found.base, found.head

    note = "dbt parsed only the models that this change can affect."
    guarded = None if sides.guarded or _may_hold_promises(sides, tree) else 0
    return replace(sides, lineage=lineage, guarded=guarded, notes=(*sides.notes, note))
