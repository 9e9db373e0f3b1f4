from collections.abc import Iterator

from dbt_contracts_gen.compare.topic_changes import DefaultFillsOldRecords
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("topic-default-fills-old-records", on=DefaultFillsOldRecords, severity=Severity.INFO)
def topic_default_fills_old_records(
    change: DefaultFillsOldRecords, context: Context
) -> Iterator[Problem]:
    """A topic's new field has a default that old records will seem to have held.

    Nobody can tell that value from one that was written. That is right when it was true of every
    old record. Otherwise make the field nullable, with a default of null.
    """
    if not change.replaces:
        yield Problem(
            f"old records read {change.subject} as {change.default}",
            "if that is wrong for old records, make the field nullable with a default of null",
            facts=(change.default,),
        )
