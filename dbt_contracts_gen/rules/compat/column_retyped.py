from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import TypeChanged
from dbt_contracts_gen.compare.types import TypeShift
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule("column-retyped", on=TypeChanged, bump=Bump.MAJOR, covers_values=True)
def column_retyped(change: TypeChanged, context: Context) -> Iterator[Problem]:
    """A column holds another kind of value, or no longer states its type.

    Joins, comparisons and arithmetic on it fail or give other results. Gaining or losing a time
    zone counts. Synonyms on your adapter, such as `int` and `integer`, do not. Change the type in a
    new version, or add a second column.
    """
    if change.shift is TypeShift.RETYPED:
        yield Problem(
            f"{change.subject} was {' and is now '.join(change.names)}",
            keep_or_migrate("keep the type", change),
            facts=(str(change.before), str(change.after)),
        )
