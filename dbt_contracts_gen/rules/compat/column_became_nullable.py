from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost
from dbt_contracts_gen.model.promises import NotNull
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule("column-became-nullable", on=GuaranteeLost, bump=Bump.MAJOR)
def column_became_nullable(change: GuaranteeLost, context: Context) -> Iterator[Problem]:
    """A column that was always filled may now hold nulls.

    Joins and filters on it can then lose rows without any error. A constraint, a test or a primary
    key all keep the promise, and swapping one for another is no change.
    """
    if change.breaks(NotNull):
        yield Problem(
            f"{change.subject} was required and is now optional",
            keep_or_migrate("keep it required", change),
            change.facts,
        )
