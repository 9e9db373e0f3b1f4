from collections.abc import Iterator

from dbt_contracts_gen.compare.contract_changes import VersionStep
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("version-bump-missing", on=VersionStep, severity=Severity.WARNING, about="bump")
def version_bump_missing(change: VersionStep, context: Context) -> Iterator[Problem]:
    """A contract has a change that breaks nothing, but its version number did not rise.

    An addition needs a minor bump, and new wording a patch.
    """
    if change.needed is not Bump.MAJOR and change.falls_short:
        yield Problem(str(change), f"set the version to {change.enough}", change.facts)
