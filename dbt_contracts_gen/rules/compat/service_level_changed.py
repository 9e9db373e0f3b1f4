from collections.abc import Iterator

from dbt_contracts_gen.compare.contract_changes import ServiceLevelChanged
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("service-level-changed", on=ServiceLevelChanged, severity=Severity.WARNING, bump=Bump.MINOR)
def service_level_changed(change: ServiceLevelChanged, context: Context) -> Iterator[Problem]:
    """A service level changed, and we cannot tell whether it is higher or lower.

    A person should compare the old and the new wording.
    """
    if change.weaker is None:
        yield Problem(
            str(change), "make sure that the new level is not weaker than the old", change.facts
        )
