from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import ValuesChanged
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.rules import Context, Problem, rule


@rule(
    "allowed-value-removed",
    on=ValuesChanged,
    severity=Severity.WARNING,
    bump=Bump.MINOR,
    reaches="column",
    hurts="writers",
)
def allowed_value_removed(change: ValuesChanged, context: Context) -> Iterator[Problem]:
    """A column may no longer hold a value that it could.

    A filter on that value finds nothing, and old rows that hold it fail the build. Under `protect:
    both` this blocks.
    """
    if change.removed:
        yield Problem(
            f"{change.subject} may no longer be {listed(change.removed)}",
            "make sure that no row holds it and no reader filters on it",
            facts=change.removed,
        )
