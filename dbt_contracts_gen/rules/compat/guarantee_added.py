from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeGained
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("guarantee-added", on=GuaranteeGained, severity=Severity.INFO, bump=Bump.MINOR)
def guarantee_added(change: GuaranteeGained, context: Context) -> Iterator[Problem]:
    """A guarantee was added that cannot reject today's rows.

    It is on a new column, or it only warns, or the warehouse does not enforce it.
    """
    if not change.may_reject_rows:
        yield Problem(
            f"{change.label} now promises that {change.after}", "", facts=(str(change.after),)
        )
