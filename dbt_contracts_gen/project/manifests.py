"""Get the manifest of the working tree or of a commit from the user's dbt."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.dbt_project.inputs import DbtInputs, missing_packages, read_inputs
from dbt_contracts_gen.dbt_project.layout import read_project
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.parse_profile import Profile, parsing_profile
from dbt_contracts_gen.dbt_project.parsing import Parse, ParseError, installed_packages, parse_all
from dbt_contracts_gen.dbt_project.slicing import Slices, Unsliceable, slice_projects
from dbt_contracts_gen.governance.settings import read_settings
from dbt_contracts_gen.system.files import FileTree, Folder
from dbt_contracts_gen.system.git_tree import CommitTree

_BASE, _HEAD = "the base branch", "the working tree"
# With fewer models left out than this, dbt's start takes longer than they do.
WORTH_SLICING = 50


class Parsed(Struct, frozen=True):
    base: Manifest
    head: Manifest
    slices: Slices | None  # None when dbt parsed everything


@dataclass(frozen=True)
class Parser:
    """Parses the project at `disk`, as it is there or as it was in a commit."""

    disk: Folder
    target: str | None = None
    variables: str | None = None

    @cached_property
    def profile(self) -> Profile:
        named = read_settings(self.disk).adapter
        installed = (
            find_adapter(p.partition("-")[0].removeprefix("dbt_")) for p in installed_packages()
        )
        adapters = [adapter for adapter in installed if adapter]
        names = {adapter.name for adapter in adapters} - {adapter.installs for adapter in adapters}
        fallback = named or (names.pop() if len(names) == 1 else None)
        return parsing_profile(self.disk, read_project(self.disk).profile, self.target, fallback)

    def inputs(self, tree: FileTree) -> DbtInputs:
        inputs = read_inputs(tree, self.disk, tree.load if isinstance(tree, CommitTree) else None)
        if not isinstance(tree, CommitTree) and (problem := missing_packages(self.disk, inputs)):
            raise problem
        return inputs

    def whole(self, tree: FileTree) -> Manifest:
        name = _BASE if isinstance(tree, CommitTree) else _HEAD
        return parse_all([self._parse(name, self.inputs(tree).files)])[0]

    def both(
        self,
        base: DbtInputs,
        head: DbtInputs,
        also: Iterable[str],
        *,
        sliced: bool,
        descendants: bool = False,
    ) -> Parsed:
        """Slices hold the changed models, those in `also`, and their readers or descendants."""
        try:
            slices = slice_projects(base, head, also, descendants=descendants) if sliced else None
            if slices and slices.models_left_out >= WORTH_SLICING:
                parts = self._parse(_HEAD, slices.head, True), self._parse(_BASE, slices.base, True)
                after, before = parse_all(parts)
                return Parsed(before, after, slices)
        except (Unsliceable, ParseError):
            pass  # the whole project settles it, and has dbt's own words for any fault
        after, before = parse_all([self._parse(_HEAD, head.files), self._parse(_BASE, base.files)])
        return Parsed(before, after, None)

    def _parse(self, name: str, files: dict[str, bytes], is_slice: bool = False) -> Parse:
        return Parse(name, files, self.profile, self.variables, is_slice)


def project_manifest(root: Path) -> Manifest:
    disk = Folder(root)
    return Parser(disk).whole(disk)
