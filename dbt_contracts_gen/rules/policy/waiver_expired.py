from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import WaiverUnused
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("waiver-expired", on=WaiverUnused, severity=Severity.WARNING, about="waiver")
def waiver_expired(change: WaiverUnused, context: Context) -> Iterator[Problem]:
    """A waiver's last day has passed.

    If the finding that it covered is still there, that finding is no longer waived.
    """
    waiver = change.waiver
    if waiver.expires < context.today:
        yield Problem(
            f"the waiver of {waiver.rule} for {waiver.subject} expired on {waiver.expires}",
            f'renew it with `dcg waive {waiver.fingerprint} --reason "..."`'
            if change.matches
            else "remove it with `dcg waive --prune`",
            facts=(waiver.fingerprint,),
        )
