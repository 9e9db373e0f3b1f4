from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeGained
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule(
    "guarantee-tightened",
    on=GuaranteeGained,
    severity=Severity.WARNING,
    bump=Bump.MINOR,
    hurts="writers",
)
def guarantee_tightened(change: GuaranteeGained, context: Context) -> Iterator[Problem]:
    """An existing column has a new or stricter guarantee, or a new column is required.

    Readers gain, but today's rows may fail it and stop the build. Under `protect: both`, the
    default for sources and topics, this blocks, because someone else writes the rows.
    """
    if change.may_reject_rows:
        yield Problem(
            f"{change.label} now promises that {change.after}",
            "make sure that the table's current rows meet it",
            facts=(str(change.after),),
        )
