"""The models that have a deprecation date, read from dbt's YAML without running dbt."""

from collections.abc import Iterator
from typing import Any

from dbt_contracts_gen.dbt_project.layout import load_as_dbt_does, read_project
from dbt_contracts_gen.dbt_project.manifest_interfaces import day_of
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.semver import dbt_version
from dbt_contracts_gen.system.files import FileTree, decode


def read_dated_models(tree: FileTree) -> Iterator[Interface]:
    project = read_project(tree)
    for path in project.files(tree, project.model_paths, ".yml", ".yaml"):
        data = tree.read(path) or b""
        if b"deprecation_date" not in data:
            continue
        for model in _enabled(load_as_dbt_does(decode(data, path), path), "models"):
            name = str(model.get("name"))
            at = Location(path, ("models", ("name", name)))
            for entry in _enabled(model, "versions") if model.get("versions") else [model]:
                if day := day_of(entry.get("deprecation_date")):
                    version = dbt_version(entry.get("v"))
                    place = at.child("versions", ("v", str(entry["v"]))) if version else at
                    yield Interface(name, version, deprecation_date=day, location=place)


def _enabled(parent: Any, key: str) -> list[dict[str, Any]]:
    items = parent.get(key) if isinstance(parent, dict) else None
    entries = [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
    return [
        e
        for e in entries
        if not isinstance(e.get("config"), dict) or e["config"].get("enabled") is not False
    ]
