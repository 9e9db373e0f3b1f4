"""What rendering a project's models takes beside its manifest."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dbt_contracts_gen.dbt_project.artifacts import read_artifact
from dbt_contracts_gen.dbt_project.inputs import package_files
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE, read_mapping
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.graph import SqlFacts
from dbt_contracts_gen.model.runs import WarehouseCatalog
from dbt_contracts_gen.system.files import FileTree, Folder, read_text
from dbt_contracts_gen.system.text import readable
from dbt_contracts_gen.yamlio.data import as_mapping, children, texts_in
from dbt_contracts_gen.yamlio.loading import load_for_jinja


def read_facts(tree: FileTree, disk: Folder) -> SqlFacts:
    settings = read_mapping(tree, PROJECT_FILE)

    def read_file(path: str) -> str | None:
        data = tree.read(path) if path and tree.holds(path) else None
        return None if data is None else readable(data)

    return SqlFacts(
        variables=_variables(tree, "vars.yml") | _variables(tree, PROJECT_FILE),
        package_variables={
            name: _variables(*file) for name, file in package_files(tree, disk).items()
        },
        dispatch={
            str(entry.get("macro_namespace")): tuple(texts_in(entry.get("search_order")))
            for entry in children(settings, "dispatch")
        },
        load_yaml=_from_yaml,
        read_file=read_file,
    )


def given_variables(text: str | None) -> dict[str, Any]:
    return as_mapping(load_for_jinja(text or "", "--vars"))


def catalog_in(target: Path) -> Mapping[str, Mapping[str, str]]:
    """It only adds to what is known, so one that dbt left half written is passed over."""
    try:
        found = read_artifact(target / "catalog.json")
    except DcgError:
        return {}
    return found.tables if isinstance(found, WarehouseCatalog) else {}


def _variables(tree: FileTree, path: str) -> dict[str, Any]:
    settings = as_mapping(load_for_jinja(read_text(tree, path) or "", path))
    return as_mapping(settings.get("vars"))


def _from_yaml(text: str) -> Any:
    try:
        return load_for_jinja(text, "fromyaml")
    except DcgError as error:
        raise ValueError(error.cause) from None
