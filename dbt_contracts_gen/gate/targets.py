"""Which dbt target the gate parses for. What counts is what production gets."""

import re
from collections.abc import Iterator

from msgspec import Struct

from dbt_contracts_gen.compare.guard_changes import TargetUnknown
from dbt_contracts_gen.dbt_project.inputs import may_matter_to_dbt
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE
from dbt_contracts_gen.dbt_project.parser import Parser
from dbt_contracts_gen.dbt_project.profiles import production_target
from dbt_contracts_gen.gate.request import CheckRequest
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.project.branches import Branches
from dbt_contracts_gen.system.text import readable

_NAME = r"target\s*\.\s*(?:name|target_name|profile_name|schema|dataset|database|dbname|project)\b"
_BRANCH = re.compile(
    rf"{_NAME}[^\n}}]*?(?:[=!]=|\bin\b|with\()|(?:[=!]=|\bin|\[|\.get\()\s*{_NAME}"
)


class Target(Struct, frozen=True):
    parser: Parser
    is_production: bool

    @property
    def note(self) -> str:
        return f"dbt parsed for the target {self.parser.profile.target}."


def choose_target(branches: Branches, request: CheckRequest) -> Target:
    """The base's profile goes first, so that a branch cannot hide production by editing its own."""
    tip = branches.tip if branches.tip.is_dbt else branches.head
    parser = replace(branches.head.parser(None, request.variables), base=tip.tree)
    known = [list(parser.targets_in(side.tree)[0]) for side in (tip, branches.head)]
    named = request.target or branches.tip.settings.check.target
    name = named or next(filter(None, map(production_target, known)), None)
    parser = replace(parser, target=name)
    listed = [*known[0], *known[1]]
    if named and listed and named not in listed:
        # A profile for CI may lack production, whose name then still steers the project's Jinja.
        files = parser.inputs(branches.head.tree).inputs.files.values()
        if not any(f"{q}{named}{q}".encode() in data for data in files for q in "'\""):
            cause = f"the dbt profile has no target `{named}`, and the project never names it"
            raise DcgError(cause, suggest(named, map(str, listed)))
    return Target(parser, name is not None)


def unjudged_branches(branches: Branches, target: Target) -> Iterator[TargetUnknown]:
    """Edited files that may do something else in production, which was not parsed for."""
    head = branches.head
    if target.is_production or branches.base is None:
        return
    folders = tuple(f"{folder}/" for folder in head.layout.all_paths)
    for file in filter(may_matter_to_dbt, branches.changed or ()):
        is_read = file == PROJECT_FILE or file.startswith(folders)
        text = readable(head.tree.read(file)) if is_read and not file.endswith(".csv") else ""
        if found := _BRANCH.search(text):
            at = Location(file, line=text.count("\n", 0, found.start()) + 1)
            yield TargetUnknown(model=None, at=at, file=file, parsed=target.parser.profile.target)
