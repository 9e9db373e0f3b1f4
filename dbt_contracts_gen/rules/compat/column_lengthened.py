from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import TypeChanged
from dbt_contracts_gen.compare.types import TypeShift
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("column-lengthened", on=TypeChanged, severity=Severity.INFO, bump=Bump.MINOR)
def column_lengthened(change: TypeChanged, context: Context) -> Iterator[Problem]:
    """A text or binary column takes longer values.

    Every old value still fits.
    """
    if change.shift is TypeShift.LENGTHENED:
        yield Problem(
            f"{change.subject} grew from {' to '.join(change.names)}",
            "",
            facts=(str(change.before), str(change.after)),
        )
