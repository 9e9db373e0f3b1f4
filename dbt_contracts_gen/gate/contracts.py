"""The contracts of both branches. One that the change does not touch is read only once."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from msgspec import Struct

from dbt_contracts_gen.compare.changes import BaseUnreadable
from dbt_contracts_gen.compare.contracts import major_of
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.reading import contract_files, read_if_contract
from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.errors import DcgError, closest
from dbt_contracts_gen.model.interface import Role
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.versions import ModelVersion
from dbt_contracts_gen.project.branches import Branches
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.settings import SETTINGS_FILE, Settings
from dbt_contracts_gen.system.files import Folder
from dbt_contracts_gen.system.git_tree import preload
from dbt_contracts_gen.yamlio.positions import located_errors


class Contracts(Struct, frozen=True):
    """Both sides are empty when the change touches no file that either could depend on."""

    before: Sequence[Contract] = ()
    after: Sequence[Contract] = ()
    unreadable: Sequence[BaseUnreadable] = ()
    notes: tuple[str, ...] = ()

    @property
    def versions(self) -> set[ModelVersion]:
        tables = (table for c in (*self.before, *self.after) for table in c.interfaces)
        return {ModelVersion(table.name, table.version) for table in tables}

    @property
    def changed_models(self) -> set[str]:
        """With the names of their sources."""
        old, new = (
            {(i.label, i.keys.source): (i, c.version, c.status) for c in side for i in c.interfaces}
            for side in (self.before, self.after)
        )
        differing = (old.get(key) or new[key] for key in old | new if old.get(key) != new.get(key))
        models = [interface for interface, _, _ in differing]
        sources = (getattr(i.keys.source, "name", i.keys.source) for i in models if i.keys.source)
        return {*(interface.name for interface in models), *map(str, sources)}


def contracts_of(branches: Branches) -> Contracts:
    head, base, after = branches.head, branches.base, branches.head.contracts
    _refuse_twins(after)
    if base is None:
        note = "Git has no base branch here, so the contracts were compared only with the dbt YAML."
        return Contracts(after, after, notes=(note,) if after else ())
    touched = None if branches.changed is None else set(branches.changed)
    same = {
        c.file: c
        for c in after
        if touched is not None
        and touched.isdisjoint(_names_of(head.disk, c.file, *c.includes))
        and not head.settings.generate.in_place  # then a contract's meaning depends on its model
    }
    files = contract_files(base.tree, _contract_paths(base, head))
    preload(base.tree, (file for file in files if file not in same))
    documents = Documents(base.tree, base.fetch)
    before, unreadable = [], []
    for file in files:
        try:
            before.append(same.get(file) or read_if_contract(base.tree, file, documents))
        except DcgError as error:
            unreadable.append(BaseUnreadable(model=None, at=Location(file), cause=error.cause))
    unreadable += _in_moved_submodules(branches, [c.file for c in after if c.file not in files])
    read = list(filter(None, before))
    with suppress(DcgError):  # the base's settings may not be valid
        read = list(base.placed(read))
    return Contracts(read, after, unreadable)


def refuse_unseen_contracts(branches: Branches) -> None:
    """A gate that finds no contract would pass every change."""
    head, at = branches.head, Location(SETTINGS_FILE, ("contracts",))
    with located_errors(head.tree):
        for path in head.settings.contract_paths:
            if not head.disk.holds(path) and branches.base:
                cause = f"{path} lies outside the repository, so git cannot tell what changed in it"
                raise DcgError(cause, "keep the contracts inside the repository", at)
            sides = filter(None, (head, branches.base))
            is_there = (head.root / path).exists() or any(s.tree.files_under(path) for s in sides)
            is_named = path != Settings().contracts or (head.root / path).is_symlink()
            if is_named and not is_there and not _has_dropped_a_path(branches):
                folders = (one.name for one in head.root.iterdir() if one.is_dir())
                near = closest(path, folders)
                fix = f"did you mean `{near}`?" if near else "correct the path, or fetch the folder"
                raise DcgError(f"there is no {path}, where the contracts should be", fix, at)


def _has_dropped_a_path(branches: Branches) -> bool:
    """Then its contracts are reported as removed, which says more."""
    was, now = (side.settings.contract_paths for side in (branches.tip, branches.head))
    return any(branches.tip.tree.files_under(path) for path in was if path not in now)


def _refuse_twins(contracts: Sequence[Contract]) -> None:
    """A copy of a file would stand in for it, and hide any edit to it."""
    seen: dict[object, str] = {}
    for contract in (c for c in contracts if c.standard in (Standard.DCS, Standard.ODCS)):
        tables = (t for t in contract.interfaces if t.role is Role.MODEL)
        claims = [f"describe {table.label}" for table in tables]
        for claim in (f"have the id {contract.id} and major version {major_of(contract)}", *claims):
            if (other := seen.setdefault(claim, contract.file)) != contract.file:
                cause = f"{other} and {contract.file} both {claim}"
                raise DcgError(cause, "delete one, or give it its own id", Location(contract.file))


def _in_moved_submodules(branches: Branches, files: Sequence[str]) -> Iterator[BaseUnreadable]:
    """Git holds only a submodule's commit, so its files look new."""
    head, base = branches.head, branches.base
    folders = {str(folder) for file in files for folder in PurePosixPath(file).parents}
    for folder in sorted(folders.intersection(branches.changed or ())):
        if base and (head.root / folder / ".git").exists():
            yield BaseUnreadable(model=None, at=Location(folder), cause="it is a git submodule")


def _names_of(tree: Folder, *files: str) -> set[str]:
    """Git knows a file behind a link by its real name, and a link to a folder by the link's."""
    names = {*files, *(tree.relative((tree.root / file).resolve()) for file in files)}
    return names | {str(folder) for name in names for folder in PurePosixPath(name).parents}


def _contract_paths(base: Project, head: Project) -> list[str]:
    try:
        own = base.settings.contract_paths
    except DcgError:
        own = ()
    paths = dict.fromkeys((*own, *head.settings.contract_paths))
    return [path for path in paths if base.tree.holds(path)]
