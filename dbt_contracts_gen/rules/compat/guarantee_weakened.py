from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost, Loss
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule("guarantee-weakened", on=GuaranteeLost, bump=Bump.MAJOR)
def guarantee_weakened(change: GuaranteeLost, context: Context) -> Iterator[Problem]:
    """A guarantee is still written down, but no longer stops every bad row.

    Its test now only warns, has a `where` or an `error_if`; or it is now a constraint that this
    warehouse or a view does not enforce. Keep a test that fails on any bad row.
    """
    if change.loss is Loss.UNCHECKED and not change.is_advisory:
        yield Problem(
            str(change),
            keep_or_migrate("keep a check that fails on any bad row", change),
            change.facts,
        )
