from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import TypeChanged
from dbt_contracts_gen.compare.types import TypeShift
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule(
    "column-widened", on=TypeChanged, severity=Severity.WARNING, bump=Bump.MINOR, reaches="column"
)
def column_widened(change: TypeChanged, context: Context) -> Iterator[Problem]:
    """A number or a time has more digits than it did.

    Queries keep working, but a reader that copies the column into the old type may overflow or
    round.
    """
    if change.shift is TypeShift.WIDENED:
        yield Problem(
            f"{change.subject} was widened from {' to '.join(change.names)}",
            "tell the readers that copy it into a column of the old type",
            facts=(str(change.before), str(change.after)),
        )
