from collections.abc import Iterator

from dbt_contracts_gen.compare.topic_changes import EncodingChanged
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("topic-values-misread", on=EncodingChanged, bump=Bump.MAJOR)
def topic_values_misread(change: EncodingChanged, context: Context) -> Iterator[Problem]:
    """An Avro decimal has another scale, or a time another unit.

    Both are stored as bare integers, and a registry compares only those. A consumer can then read
    12.50 as 0.1250, or last week as January 1970. Add a field with the new scale or unit.
    """
    yield Problem(
        f"{change.subject} went from {change.before} to {change.after}, so old records are misread",
        "keep the field as it is, and add a new one beside it",
        facts=(change.before, change.after),
    )
