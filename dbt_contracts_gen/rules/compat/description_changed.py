from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import Fact, FactChanged
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("description-changed", on=FactChanged, severity=Severity.INFO, bump=Bump.PATCH)
def description_changed(change: FactChanged, context: Context) -> Iterator[Problem]:
    """A contract's words changed, or it now states a unit, a time zone or an owner.

    The data itself has not changed.
    """
    if change.fact is Fact.DESCRIPTION:
        yield Problem(f"the description of {change.subject} changed", "", change.facts)
    elif change.fact in (Fact.UNIT, Fact.TIME_ZONE, Fact.OWNER) and not change.before:
        yield Problem(str(change), "", change.facts)
