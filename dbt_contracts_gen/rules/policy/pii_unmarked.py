from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import PiiReached
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("pii-unmarked", on=PiiReached)
def pii_unmarked(change: PiiReached, context: Context) -> Iterator[Problem]:
    """Personal data flows into a public model's column that is not marked.

    Policy requires `pii-lineage`. Values are followed through the SQL; a column that is only
    counted or compared does not flow. `pii: false`, as on a salted hash, ends the trail.
    """
    yield Problem(
        f"{change.subject} is public and unmarked, and is made from the PII in {change.origin}",
        "mark it `pii: true`, or `pii: false` if nobody can be identified from it",
    )
