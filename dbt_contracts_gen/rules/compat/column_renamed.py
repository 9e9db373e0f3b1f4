from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import ColumnRemoved
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule("column-renamed", on=ColumnRemoved, bump=Bump.MAJOR, same_cause_as="column-removed")
def column_renamed(change: ColumnRemoved, context: Context) -> Iterator[Problem]:
    """A column or nested field has a new name.

    Every query that uses the old name fails. The evidence is a `renamed_from` key, or a new column
    of the same type with a related name, the same description or the same place. Add the new name
    beside the old one, or rename it in a new version.
    """
    if change.renamed_to and not context.has_come(change.deprecation_date):
        yield Problem(
            f"{change.subject} was renamed to {change.renamed_to}",
            keep_or_migrate("keep the old name too", change),
            facts=(change.renamed_to,),
        )
