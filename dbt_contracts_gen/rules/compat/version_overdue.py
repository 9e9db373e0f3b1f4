from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import StillDeprecated
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("version-overdue", on=StillDeprecated, severity=Severity.WARNING)
def version_overdue(change: StillDeprecated, context: Context) -> Iterator[Problem]:
    """A version is still there after its deprecation date.

    It costs a build every day, and dbt warns about it on every run.
    """
    if change.deprecation_date < context.today:
        yield Problem(
            f"{change.subject} was due to be removed on {change.deprecation_date}",
            f"run `dcg retire {change.name}`, or move the date",
        )
