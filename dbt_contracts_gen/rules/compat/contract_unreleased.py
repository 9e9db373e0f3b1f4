from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import FactChanged
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("contract-unreleased", on=FactChanged)
def contract_unreleased(change: FactChanged, context: Context) -> Iterator[Problem]:
    """A released contract was made a draft again.

    Breaks in a draft only warn, so this would switch the gate off for the next change. Try changes
    out in a new version.
    """
    if change.unreleases:
        yield Problem(str(change), "keep the status, and draft a new major version", change.facts)
