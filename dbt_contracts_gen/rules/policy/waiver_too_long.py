from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import WaiverUnused
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("waiver-too-long", on=WaiverUnused, severity=Severity.WARNING, waivable=False)
def waiver_too_long(change: WaiverUnused, context: Context) -> Iterator[Problem]:
    """A waiver lasts longer than `check.max_waiver_days` allows.

    It does not count, so its finding stands.
    """
    waiver, longest = change.waiver, change.longest
    if change.matches and longest and (waiver.expires - context.today).days > longest:
        yield Problem(
            f"the waiver of {waiver.rule} for {waiver.subject} lasts more than {longest} days",
            f'write it again with `dcg waive {waiver.fingerprint} --reason "..."`',
            facts=(waiver.fingerprint,),
        )
