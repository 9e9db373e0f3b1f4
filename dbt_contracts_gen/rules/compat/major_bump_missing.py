from collections.abc import Iterator

from dbt_contracts_gen.compare.contract_changes import VersionStep
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("major-bump-missing", on=VersionStep, about="bump", waivable=False)
def major_bump_missing(change: VersionStep, context: Context) -> Iterator[Problem]:
    """A contract has a breaking change, and its major version is the same.

    Consumers read the number to learn whether they must act. A break that is waived or only warns
    does not count. In `dcg check` the new major must also stand beside the old one.
    """
    if change.needed is Bump.MAJOR and change.falls_short:
        yield Problem(
            str(change),
            f"make the change in version {change.enough}, beside the old one",
            change.facts,
        )
