"""Get the manifest of the working tree or of a commit from the user's dbt."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.dbt_project.inputs import (
    DbtInputs,
    missing_packages,
    read_inputs,
    refuse_endless_aliases,
)
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE, read_project
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_graph import macros_in
from dbt_contracts_gen.dbt_project.parse_profile import Profile, parsing_profile
from dbt_contracts_gen.dbt_project.parsing import (
    Parse,
    ParseError,
    dbt_program,
    parse_all,
    selected_models,
)
from dbt_contracts_gen.dbt_project.plain_sql import sql_models
from dbt_contracts_gen.dbt_project.profiles import read_profile
from dbt_contracts_gen.dbt_project.release import packages_beside
from dbt_contracts_gen.dbt_project.slices.extent import Extent, Slices, slice_projects
from dbt_contracts_gen.dbt_project.slices.review import extent_needed
from dbt_contracts_gen.dbt_project.slices.text import Unsliceable
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.graph import Macros
from dbt_contracts_gen.system.files import FileTree, Folder
from dbt_contracts_gen.system.git_tree import CommitTree
from dbt_contracts_gen.yamlio.data import Entry

# With fewer models left out than this, dbt's start takes longer than they do.
WORTH_SLICING = 50


class Side(Struct, frozen=True):
    inputs: DbtInputs
    profile: Profile
    is_base: bool


class Parsed(Struct, frozen=True):
    base: Manifest
    head: Manifest
    slices: Slices | None  # None when dbt parsed everything


@dataclass(frozen=True)
class Parser:
    """Parses the project at `disk`, as it is there or as it was in a commit."""

    disk: Folder
    named_adapter: str | None  # by dcg.yml
    likely_adapter: Callable[[], str | None]  # by anything else that the project says
    target: str | None = None
    variables: str | None = None
    base: FileTree | None = None  # its profile counts where the branch has dropped the target

    @cached_property
    def profile(self) -> Profile:
        outputs, usual = self.targets_in(self.disk)
        return parsing_profile(outputs, self.target or usual, self._adapter_without_profile)

    def targets_in(self, tree: FileTree) -> tuple[Entry, str]:
        return read_profile(tree, read_project(tree).profile, self.disk)

    def _profile_of(self, tree: FileTree) -> Profile:
        """Its own, unless that lacks the target, so that adding a target moves no table."""
        target = self.profile.target
        for outputs in (self.targets_in(side)[0] for side in (tree, self.disk, self.base) if side):
            if target in outputs:
                return parsing_profile(outputs, target, self._adapter_without_profile)
        return self.profile

    def _adapter_without_profile(self) -> str | None:
        """dbt can parse only with an adapter that is installed."""
        packages = (package.partition("-")[0] for package in packages_beside(dbt_program()))
        adapters = [
            found for name in packages if (found := find_adapter(name.removeprefix("dbt_")))
        ]
        names = {adapter.name for adapter in adapters} - {adapter.installs for adapter in adapters}
        only = names.pop() if len(names) == 1 else None
        return self.named_adapter or only or self.likely_adapter()

    def inputs(self, tree: FileTree) -> Side:
        inputs, is_base = read_inputs(tree, self.disk), isinstance(tree, CommitTree)
        if not is_base:
            if problem := missing_packages(self.disk, inputs):
                raise problem
            refuse_endless_aliases(inputs)
        return Side(inputs, self._profile_of(tree), is_base)

    def whole(self, tree: FileTree) -> Manifest:
        return self._manifests((self.inputs(tree), None))[0]

    def select(self, tree: FileTree, select: Sequence[str], exclude: Sequence[str]) -> list[str]:
        side = self.inputs(tree)
        parse = Parse(False, side.inputs.files, side.profile, self.variables)
        return selected_models(parse, select, exclude)

    def dbt_macros(self) -> Macros:
        """Those that come with dbt and its adapter, which even an empty project has."""
        try:
            return macros_in(
                parse_all([Parse(False, {PROJECT_FILE: b"name: dcg_empty"}, self.profile)])[0]
            )
        except DcgError:
            return {}  # a model that calls one is then said to be unreadable

    def both(self, base: Side, head: Side, extent: Extent | None) -> Parsed:
        """With no extent, or when no slice will do, dbt parses all of each side."""
        if extent and base.profile == head.profile:
            # The whole project then settles it, and has dbt's own words for any fault.
            with suppress(Unsliceable, ParseError):
                return self._sliced(base, head, extent)
        after, before = self._manifests((head, None), (base, None))
        return Parsed(before, after, None)

    def _sliced(self, base: Side, head: Side, extent: Extent) -> Parsed:
        slices = slice_projects(base.inputs, head.inputs, extent)
        if slices.models_left_out < WORTH_SLICING:
            raise Unsliceable("it would hold nearly everything")
        after, before = self._manifests((head, slices.head), (base, slices.base))
        needed = extent_needed(slices, before, after)
        is_enough = needed == slices.extent
        return Parsed(before, after, slices) if is_enough else self._sliced(base, head, needed)

    def _manifests(self, *sides: tuple[Side, dict[str, bytes] | None]) -> list[Manifest]:
        """Of each side's slice, or of all of it."""
        parses = [
            Parse(
                side.is_base,
                part or side.inputs.files,
                side.profile,
                self.variables,
                bool(part),
                sql_models(side.inputs),
            )
            for side, part in sides
        ]
        found = zip(parse_all(parses), sides, strict=True)
        return [manifest.with_local(side.inputs.local_packages) for manifest, (side, _) in found]
