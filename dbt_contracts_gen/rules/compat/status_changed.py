from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import Fact, FactChanged
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("status-changed", on=FactChanged, severity=Severity.INFO)
def status_changed(change: FactChanged, context: Context) -> Iterator[Problem]:
    """A contract's status changed, for example from draft to active.

    From the next change on, an active contract is guarded in full.
    """
    if change.fact is Fact.STATUS and not change.unreleases:
        yield Problem(str(change), "", change.facts)
