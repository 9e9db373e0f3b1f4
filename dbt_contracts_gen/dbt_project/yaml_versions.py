"""What dbt's YAML says about models' versions, read without running dbt."""

from collections.abc import Collection, Container, Iterator

from dbt_contracts_gen.dbt_project.layout import (
    DbtProject,
    read_mapping,
)
from dbt_contracts_gen.dbt_project.manifest_interfaces import day_of
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.semver import dbt_version, version_order
from dbt_contracts_gen.system.files import FileTree
from dbt_contracts_gen.system.git_tree import preload
from dbt_contracts_gen.yamlio.data import Entry, as_mapping, children


def read_dated_models(tree: FileTree, layout: DbtProject) -> Iterator[Interface]:
    """Each model version that has a deprecation date."""
    for path, model in _models(tree, layout, ["deprecation_date"]):
        name = str(model.get("name"))
        at = Location(path, ("models", ("name", name)))
        for entry in _enabled(model, "versions") if model.get("versions") else [model]:
            if day := day_of(entry.get("deprecation_date")):
                version = dbt_version(entry.get("v"))
                place = at.child("versions", ("v", str(entry["v"]))) if version else at
                yield Interface(name, version, deprecation_date=day, location=place)


def read_latest_versions(
    tree: FileTree, layout: DbtProject, names: Collection[str]
) -> dict[str, str]:
    found = ((str(m.get("name")), latest_in_entry(m)) for _, m in _models(tree, layout, names))
    return {name: latest for name, latest in found if latest}


def latest_in_entry(entry: Entry) -> str | None:
    """dbt takes the highest version where none is named."""
    numbers = (dbt_version(version.get("v")) for version in children(entry, "versions"))
    return dbt_version(entry.get("latest_version")) or max(numbers, key=version_order, default=None)


def _models(
    tree: FileTree, layout: DbtProject, words: Collection[str]
) -> Iterator[tuple[str, Entry]]:
    """Only files that hold one of the words are loaded."""
    paths = layout.files(tree, layout.model_paths, ".yml", ".yaml") if words else []
    preload(tree, paths)
    for path in paths:
        data = tree.read(path) or b""
        if any(word.encode() in data for word in words):
            yield from ((path, model) for model in _enabled(read_mapping(tree, path), "models"))


def _enabled(parent: Entry, key: str) -> list[Entry]:
    entries = children(parent, key)
    return [e for e in entries if as_mapping(e.get("config")).get("enabled") is not False]


def stem_of_version(
    name: str, number: str | None, version: Entry, latest: str | None, stems: Container[str]
) -> str:
    """The name of its file. dbt lets the latest version live in the model's plain file."""
    stem = str(version.get("defined_in") or f"{name}_v{number}")
    return name if stem not in stems and number == latest else stem
