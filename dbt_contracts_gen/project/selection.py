"""What a command was pointed at: some contracts, their tables, or a manifest."""

from collections.abc import Sequence
from pathlib import Path

from dbt_contracts_gen.contracts.reading import read_contract, read_contracts
from dbt_contracts_gen.generation.existing import facts_about
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.interface import Interface, Role
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.project.project import Project


def chosen_contracts(project: Project, paths: Sequence[Path]) -> tuple[Contract, ...]:
    tree, fetch, names = project.disk, project.fetch, project.existing(paths)
    found = [] if names else [*project.contracts]
    for name in dict.fromkeys(names):
        if (tree.root / name).is_dir():
            found += read_contracts(tree, [name], fetch=fetch)
        else:
            found.append(read_contract(tree, name, fetch=fetch))
    if not found:
        where = ", ".join(names or project.settings.contract_paths)
        raise DcgError(f"there is no contract in {where}", "name a contract's file")
    return tuple({contract.file: contract for contract in found}.values())


def with_table_names(project: Project, contracts: Sequence[Contract]) -> list[Contract]:
    """Only the project knows whether version 2 of `claims` is `claims` or `claims_v2`."""
    if not project.is_dbt:
        return list(contracts)
    models = facts_about(
        contracts, project.tree, project.properties, project.new_models_folder
    ).models

    def named(table: Interface) -> Interface:
        model = models.get(table.name) if table.role is Role.MODEL else None
        name = model.tables.get(table.version or "") if model else None
        return replace(table, alias=name) if name and name != (table.alias or table.name) else table

    return [replace(c, interfaces=tuple(map(named, c.interfaces))) for c in contracts]


def project_for_manifest(
    project_dir: Path | None, manifest_file: Path | None, *, cached_hub: bool = False
) -> Project:
    """A manifest of some other project has nothing to do with the one that we stand in."""
    if manifest_file is None:
        return Project.open_any(project_dir, cached_hub=cached_hub)
    project = Project.open(
        project_dir, need_dbt=False, manifest_file=manifest_file, cached_hub=cached_hub
    )
    if not project_dir and project.is_dbt and project.layout.name != project.manifest.project:
        return replace(Project.empty(), manifest_file=manifest_file)
    return project
