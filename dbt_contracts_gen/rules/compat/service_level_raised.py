from collections.abc import Iterator

from dbt_contracts_gen.compare.contract_changes import ServiceLevelChanged
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("service-level-raised", on=ServiceLevelChanged, severity=Severity.INFO, bump=Bump.MINOR)
def service_level_raised(change: ServiceLevelChanged, context: Context) -> Iterator[Problem]:
    """A service level is new or higher.

    Readers get at least what they had.
    """
    if change.weaker is False:
        yield Problem(str(change), "", change.facts)
