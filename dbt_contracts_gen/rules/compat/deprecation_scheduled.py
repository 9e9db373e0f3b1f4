from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import DeprecationChanged
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("deprecation-scheduled", on=DeprecationChanged, severity=Severity.INFO)
def deprecation_scheduled(change: DeprecationChanged, context: Context) -> Iterator[Problem]:
    """A deprecation date was set with enough notice, postponed or withdrawn.

    `dcg status` shows the days that are left.
    """
    too_soon = change.cuts_notice(context.today, context.earliest_removal(change.name))
    if not change.is_advanced and not too_soon:
        fate = f"may go on {change.after}" if change.after else "is no longer deprecated"
        yield Problem(f"{change.subject} {fate}", "", facts=(str(change.after),))
