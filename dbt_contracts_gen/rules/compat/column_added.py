from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import ColumnAdded
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("column-added", on=ColumnAdded, severity=Severity.INFO, bump=Bump.MINOR)
def column_added(change: ColumnAdded, context: Context) -> Iterator[Problem]:
    """A column or nested field is new.

    Queries that name their columns keep working.
    """
    yield Problem(f"{change.subject} was added", "")
