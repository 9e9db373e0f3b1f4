"""The macros behind the generic tests of guarded models, on two branches."""

from collections.abc import Iterator, Mapping

from msgspec import Raw, Struct

from dbt_contracts_gen.dbt_project import manifest_nodes as n
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.sql.macros import macros_called
from dbt_contracts_gen.sql.words import tokens


class EditedMacro(Struct, frozen=True):
    name: str
    file: str
    test: str  # that runs it
    models: list[n.ManifestNode]
    is_gone: bool

    @property
    def is_generated(self) -> bool:
        return self.test.startswith("dcg_")


def kind_of(test: n.ManifestNode) -> str:
    """Empty for a singular test."""
    return n.decoded(test.test_metadata, n.GenericTest, n.GenericTest("")).name


def _own_macros(manifest: Manifest) -> dict[str, Raw]:
    """By name, as JSON. Both branches have the same installed packages."""
    packages = tuple(f"macro.{name}." for name in (manifest.project, *manifest.local_packages))
    own = (key for key in manifest.macros if key.startswith(packages))
    return {key.rpartition(".")[2]: manifest.macros[key] for key in own}


def lost_tests(base: Manifest, head: Manifest) -> set[str]:
    """The kinds of test whose macro is gone. dbt still lists such a test, and cannot run it."""
    was, now = (
        {key.rpartition(".test_")[2] for key in side.macros if ".test_" in key}
        for side in (base, head)
    )
    own = {name.removeprefix("test_") for name in _own_macros(base)}
    return (was - now) & own if head.macros else set()


def edited_test_macros(base: Manifest, head: Manifest) -> Iterator[EditedMacro]:
    """With one that newly overrides a test of dbt or of a package."""
    old, new = (
        {name: n.mapping(raw) for name, raw in _own_macros(side).items()} for side in (base, head)
    )
    was, now = (_sources(side) for side in (old, new))
    differing = (name for name in was.keys() | now.keys() if was.get(name) != now.get(name))
    edited = {name for name in differing if tokens(was.get(name, "")) != tokens(now.get(name, ""))}
    if not (edited and base.macros and head.macros):
        return
    told = set[str]()
    for test, models in _tested_models(base, head).items():
        start = f"test_{test}() dispatch('test_{test}')"
        for name in sorted(
            edited.intersection([*macros_called(start, was), *macros_called(start, now)]) - told
        ):
            told.add(name)
            file = str((new.get(name) or old[name]).get("original_file_path")).replace("\\", "/")
            yield EditedMacro(name, file, test, models, test in lost_tests(base, head))


def _sources(macros: Mapping[str, Mapping[str, object]]) -> dict[str, str]:
    return {name: str(macro.get("macro_sql")) for name, macro in macros.items()}


def _tested_models(base: Manifest, head: Manifest) -> dict[str, list[n.ManifestNode]]:
    """By the kinds of test that a guarded model has on both branches."""
    found: dict[str, list[n.ManifestNode]] = {}
    for node in (node for family in base.models.values() for node in family if node.is_guarded):
        was, now = (set(map(kind_of, side.tests.get(node.unique_id, ()))) for side in (base, head))
        for kind in sorted((was & now) - {""}):
            found.setdefault(kind, []).append(node)
    return found
