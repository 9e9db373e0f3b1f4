"""The contracts of both branches. One that the change does not touch is read only once."""

from collections.abc import Sequence

from msgspec import Struct

from dbt_contracts_gen.compare.changes import BaseUnreadable
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.reading import contract_files, read_if_contract
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.versions import ModelVersion
from dbt_contracts_gen.project.branches import Branches
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.system.files import Folder
from dbt_contracts_gen.system.git_tree import preload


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
    if base is None:
        note = "Git has no base branch here, so the contracts were compared only with the dbt YAML."
        return Contracts(after, after, notes=(note,) if after else ())
    touched = None if branches.changed is None else set(branches.changed)
    same = {
        c.file: c
        for c in after
        if touched is not None and touched.isdisjoint(_names_of(head.disk, c.file, *c.includes))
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
    return Contracts(list(filter(None, before)), after, unreadable)


def _names_of(tree: Folder, *files: str) -> set[str]:
    """Git knows a file behind a link by its real name."""
    return {*files, *(tree.relative((tree.root / file).resolve()) for file in files)}


def _contract_paths(base: Project, head: Project) -> list[str]:
    try:
        own = base.settings.contract_paths
    except DcgError:
        own = ()
    paths = dict.fromkeys((*own, *head.settings.contract_paths))
    return [path for path in paths if base.tree.holds(path)]
