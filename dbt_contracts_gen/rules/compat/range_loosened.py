from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost
from dbt_contracts_gen.model.promises import Length, Range
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule("range-loosened", on=GuaranteeLost, bump=Bump.MAJOR)
def range_loosened(change: GuaranteeLost, context: Context) -> Iterator[Problem]:
    """A bound on a column's values or their length is looser or gone.

    Readers that count on it, say by taking a logarithm of an amount, meet values that they cannot
    handle. Simple check constraints and range tests are compared by their bounds.
    """
    if change.breaks(Range, Length):
        yield Problem(str(change), keep_or_migrate("keep the bound", change), change.facts)
