from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import DeprecationChanged
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule(
    "deprecation-advanced",
    on=DeprecationChanged,
    severity=Severity.WARNING,
    reaches="column",
    sign_off="early-retirement",
)
def deprecation_advanced(change: DeprecationChanged, context: Context) -> Iterator[Problem]:
    """A deprecation date is earlier than it was, with enough notice left.

    Readers may have planned for the old date.
    """
    too_soon = change.cuts_notice(context.today, context.earliest_removal(change.name))
    if change.is_advanced and not too_soon:
        yield Problem(
            f"{change.subject} may be removed on {change.after}, instead of {change.before}",
            "tell its readers the new date",
            facts=(str(change.after),),
        )
