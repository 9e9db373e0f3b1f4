from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import ReadUnknown
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("consumer-read-unknown", on=ReadUnknown, severity=Severity.WARNING)
def consumer_read_unknown(change: ReadUnknown, context: Context) -> Iterator[Problem]:
    """A consumer declares a model, version or column that does not exist.

    A misspelt name protects nothing: a change to the real one would not name this consumer.
    """
    yield Problem(
        f"{change.consumer.name} reads {change.missing}, which does not exist",
        change.hint,
        facts=(change.consumer.name, change.missing),
    )
