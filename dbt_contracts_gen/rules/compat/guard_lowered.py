from collections.abc import Iterator

from dbt_contracts_gen.compare.guard_changes import GuardLowered
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("guard-lowered", on=GuardLowered, severity=Severity.WARNING)
def guard_lowered(change: GuardLowered, context: Context) -> Iterator[Problem]:
    """An edit breaks nothing now, and lets later changes through that would be stopped today.

    Examples are a milder setting or policy, a tag that brings a model under a milder override, a
    consumer that is taken off the list, an audit that is switched off, and an edit to the macro
    behind a test. Set its severity to `error` to have each such edit waived by name.
    """
    yield Problem(
        f"{change.what}, so {change.effect}",
        "undo that, or have whoever answers for the gate review it",
        facts=(change.what,),
    )
