from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost
from dbt_contracts_gen.model.promises import Unique
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule("uniqueness-removed", on=GuaranteeLost, bump=Bump.MAJOR, reaches="rows")
def uniqueness_removed(change: GuaranteeLost, context: Context) -> Iterator[Problem]:
    """Values that were unique may now repeat.

    A join on them may multiply rows. Uniqueness of fewer of the same columns is an equivalent.
    """
    if change.breaks(Unique):
        yield Problem(str(change), keep_or_migrate("keep it unique", change), change.facts)
