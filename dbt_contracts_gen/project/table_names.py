"""A contract's tables under the names that they have in the warehouse."""

from collections.abc import Sequence

from dbt_contracts_gen.generation.survey import survey_project
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.interface import Interface, Role
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.project.workspace import PROJECT_FILE, Workspace


def with_table_names(workspace: Workspace, contracts: Sequence[Contract]) -> list[Contract]:
    """Only the project knows whether version 2 of `claims` is `claims` or `claims_v2`."""
    if workspace.tree.read(PROJECT_FILE) is None:
        return list(contracts)
    models = survey_project(workspace.tree, workspace.settings).facts(contracts).models

    def named(table: Interface) -> Interface:
        model = models.get(table.name) if table.role is Role.MODEL else None
        name = model.tables.get(table.version or "") if model else None
        return replace(table, alias=name) if name and name != (table.alias or table.name) else table

    return [replace(c, interfaces=tuple(map(named, c.interfaces))) for c in contracts]
