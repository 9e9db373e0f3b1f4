from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import ColumnRemoved
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("column-retired", on=ColumnRemoved, severity=Severity.INFO, bump=Bump.MINOR, reaches="column")
def column_retired(change: ColumnRemoved, context: Context) -> Iterator[Problem]:
    """A deprecated column was dropped after its date.

    Only the date on the base branch counts, so one change cannot both set it and use it.
    """
    if context.has_come(change.deprecation_date):
        yield Problem(f"{change.subject} was retired; its date was {change.deprecation_date}", "")
