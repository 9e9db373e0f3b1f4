"""Get the manifest of the working tree or of a commit from the user's dbt."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.dbt_project.inputs import DbtInputs, missing_packages, read_inputs
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE, read_project
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_graph import macros_in
from dbt_contracts_gen.dbt_project.parse_profile import Profile, parsing_profile
from dbt_contracts_gen.dbt_project.parsing import Parse, ParseError, dbt_program, parse_all
from dbt_contracts_gen.dbt_project.release import packages_beside
from dbt_contracts_gen.dbt_project.slicing import Slices, Unsliceable, slice_projects
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.graph import Macros
from dbt_contracts_gen.system.files import FileTree, Folder
from dbt_contracts_gen.system.git_tree import CommitTree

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
    named_adapter: str | None  # by dcg.yml
    likely_adapter: Callable[[], str | None]  # by anything else that the project says
    target: str | None = None
    variables: str | None = None

    @cached_property
    def profile(self) -> Profile:
        name = read_project(self.disk).profile
        return parsing_profile(self.disk, name, self.target, self._adapter_without_profile)

    def _adapter_without_profile(self) -> str | None:
        """dbt can parse only with an adapter that is installed."""
        packages = (package.partition("-")[0] for package in packages_beside(dbt_program()))
        adapters = [
            found for name in packages if (found := find_adapter(name.removeprefix("dbt_")))
        ]
        names = {adapter.name for adapter in adapters} - {adapter.installs for adapter in adapters}
        only = names.pop() if len(names) == 1 else None
        return self.named_adapter or only or self.likely_adapter()

    def inputs(self, tree: FileTree) -> DbtInputs:
        inputs = read_inputs(tree, self.disk)
        if not isinstance(tree, CommitTree) and (problem := missing_packages(self.disk, inputs)):
            raise problem
        return inputs

    def whole(self, tree: FileTree) -> Manifest:
        return parse_all([self._parse(isinstance(tree, CommitTree), self.inputs(tree).files)])[0]

    def dbt_macros(self) -> Macros:
        """Those that come with dbt and its adapter, which even an empty project has."""
        try:
            return macros_in(parse_all([self._parse(False, {PROJECT_FILE: b"name: dcg_empty"})])[0])
        except DcgError:
            return {}  # a model that calls one is then said to be unreadable

    def both(
        self,
        base: DbtInputs,
        head: DbtInputs,
        also: Iterable[str],
        *,
        sliced: bool,
        descendants: bool = False,
        ancestors: bool = False,
    ) -> Parsed:
        """Slices hold the changed models, those in `also`, and their readers or descendants."""
        try:
            extent = {"descendants": descendants, "ancestors": ancestors}
            slices = slice_projects(base, head, also, **extent) if sliced else None
            if slices and slices.models_left_out >= WORTH_SLICING:
                parts = self._parse(False, slices.head, True), self._parse(True, slices.base, True)
                after, before = parse_all(parts)
                return Parsed(before, after, slices)
        except (Unsliceable, ParseError):
            pass  # the whole project settles it, and has dbt's own words for any fault
        after, before = parse_all([self._parse(False, head.files), self._parse(True, base.files)])
        return Parsed(before, after, None)

    def _parse(self, is_base: bool, files: dict[str, bytes], is_slice: bool = False) -> Parse:
        return Parse(is_base, files, self.profile, self.variables, is_slice)
