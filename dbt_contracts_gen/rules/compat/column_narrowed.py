from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import TypeChanged
from dbt_contracts_gen.compare.types import TypeShift
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule("column-narrowed", on=TypeChanged, bump=Bump.MAJOR, same_cause_as="column-retyped")
def column_narrowed(change: TypeChanged, context: Context) -> Iterator[Problem]:
    """A column's type holds less than it did.

    Values are cut, rounded or refused: `decimal(12,2)` to `decimal(12,0)` loses the cents, and to
    `decimal(12,4)` two whole digits. Narrow it in a new version.
    """
    if change.shift is TypeShift.NARROWED:
        yield Problem(
            f"{change.subject} was narrowed from {' to '.join(change.names)}",
            keep_or_migrate("keep the size", change),
            facts=(str(change.before), str(change.after)),
        )
