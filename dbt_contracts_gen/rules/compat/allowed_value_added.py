from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import ValuesChanged
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.rules import Context, Problem, rule


@rule(
    "allowed-value-added",
    on=ValuesChanged,
    severity=Severity.WARNING,
    bump=Bump.MINOR,
    reaches="column",
)
def allowed_value_added(change: ValuesChanged, context: Context) -> Iterator[Problem]:
    """A column may hold a value that it could not before.

    A `case` over the known values sends the new one to its `else`.
    """
    if change.added:
        yield Problem(
            f"{change.subject} may now also be {listed(change.added)}",
            "tell the readers whose queries list its values",
            facts=change.added,
        )
