from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import ColumnRemoved
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule("column-removed", on=ColumnRemoved, bump=Bump.MAJOR)
def column_removed(change: ColumnRemoved, context: Context) -> Iterator[Problem]:
    """A column or nested field is gone from a live version.

    Every query that names it fails. Drop it in a new version. Or mark it with a `deprecation_date`,
    merge that, and drop it once the date has come.
    """
    if change.renamed_to or context.has_come(change.deprecation_date):
        return
    promised = (
        f", but is promised until {change.deprecation_date}" if change.deprecation_date else ""
    )
    yield Problem(
        f"{change.subject} was removed{promised}", keep_or_migrate("keep the column", change)
    )
