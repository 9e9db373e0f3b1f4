from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost
from dbt_contracts_gen.model.promises import AllowedValues
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule("allowed-values-dropped", on=GuaranteeLost, bump=Bump.MAJOR)
def allowed_values_dropped(change: GuaranteeLost, context: Context) -> Iterator[Problem]:
    """A column that held one of a list of values may now hold anything.

    A `case` over the known values silently misses the rest.
    """
    if change.breaks(AllowedValues):
        yield Problem(str(change), keep_or_migrate("keep the list", change), change.facts)
