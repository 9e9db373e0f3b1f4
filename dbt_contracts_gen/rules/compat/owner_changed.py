from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import Fact, FactChanged
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("owner-changed", on=FactChanged, severity=Severity.WARNING, bump=Bump.PATCH)
def owner_changed(change: FactChanged, context: Context) -> Iterator[Problem]:
    """A contract has another owner or contact, or a model another group.

    Readers will take their questions to the wrong team.
    """
    if change.fact in (Fact.OWNER, Fact.GROUP) and change.before:
        yield Problem(str(change), "tell the readers who the new owner is", change.facts)
