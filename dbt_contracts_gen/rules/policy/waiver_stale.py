from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import WaiverUnused
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("waiver-stale", on=WaiverUnused, severity=Severity.WARNING, about="waiver")
def waiver_stale(change: WaiverUnused, context: Context) -> Iterator[Problem]:
    """A waiver matches no finding.

    Its change was merged, undone or altered. Left in place, it would excuse the same change if it
    came back.
    """
    waiver = change.waiver
    if not change.matches and waiver.expires >= context.today:
        yield Problem(
            f"the waiver of {waiver.rule} for {waiver.subject} matches no finding",
            "remove it with `dcg waive --prune`",
            facts=(waiver.fingerprint,),
        )
