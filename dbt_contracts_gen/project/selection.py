"""The contracts that a command was pointed at, or else all of the project's."""

from collections.abc import Sequence
from pathlib import Path

from dbt_contracts_gen.contracts.formats.refs import Fetch
from dbt_contracts_gen.contracts.reading import read_contract, read_contracts
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.project.workspace import Workspace


def chosen_contracts(
    workspace: Workspace, paths: Sequence[Path], fetch: Fetch | None = None
) -> tuple[Contract, ...]:
    tree = workspace.tree
    names = [name_in(workspace, path) for path in paths]
    found = [] if names else [*read_contracts(tree, workspace.settings.contract_paths, fetch=fetch)]
    for name in dict.fromkeys(names):
        if (tree.root / name).is_dir():
            found += read_contracts(tree, [name], fetch=fetch)
        else:
            found.append(read_contract(tree, name, fetch=fetch))
    if not found:
        where = ", ".join(names or workspace.settings.contract_paths)
        raise DcgError(f"there is no contract in {where}", "name a contract's file")
    return tuple({contract.file: contract for contract in found}.values())


def name_in(workspace: Workspace, path: Path) -> str:
    """A path from the command line: relative to the current folder, else to the project."""
    for candidate in (path, workspace.root / path):
        if candidate.exists():
            return workspace.tree.relative(candidate)
    raise DcgError("there is no such file", "correct the path", Location(path.as_posix()))
