from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import Fact, FactChanged
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("server-changed", on=FactChanged, severity=Severity.WARNING, bump=Bump.MINOR)
def server_changed(change: FactChanged, context: Context) -> Iterator[Problem]:
    """A server in the contract moved or is gone.

    Readers who found the data there must look elsewhere.
    """
    if change.fact is Fact.SERVER:
        yield Problem(str(change), "tell those who read from that server", change.facts)
