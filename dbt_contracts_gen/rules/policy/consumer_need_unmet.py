from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import NeedUnmet
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("consumer-need-unmet", on=NeedUnmet, severity=Severity.WARNING)
def consumer_need_unmet(change: NeedUnmet, context: Context) -> Iterator[Problem]:
    """A consumer needs more than the contract promises: fresher rows, fewer nulls or fewer values.

    A gap that is already there only warns. A change that opens or widens one blocks, until that
    consumer approves it.
    """
    name = change.consumer.name
    promised = f"promises {change.promised}" if change.promised else "promises nothing of the kind"
    yield Problem(
        f"{name} ({change.consumer.team}) needs {change.needed}, and {change.label} {promised}",
        f"promise what it needs, or agree on a change to {change.consumer.file}",
        facts=(change.consumer.party, change.need, change.promised or ""),
    )
