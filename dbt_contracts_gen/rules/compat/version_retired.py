from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import ModelRemoved
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("version-retired", on=ModelRemoved, severity=Severity.INFO, reaches="column")
def version_retired(change: ModelRemoved, context: Context) -> Iterator[Problem]:
    """A model or a version was removed after its deprecation date.

    Only the date on the base branch counts. dbt does not drop the old table.
    """
    if context.has_come(change.deprecation_date):
        yield Problem(f"{change.subject} was retired; its date was {change.deprecation_date}", "")
