from collections.abc import Iterator

from dbt_contracts_gen.compare.contract_changes import ServiceLevelChanged
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("service-level-weakened", on=ServiceLevelChanged, bump=Bump.MAJOR, sign_off="loosened-sla")
def service_level_weakened(change: ServiceLevelChanged, context: Context) -> Iterator[Problem]:
    """A service level is lower or gone: availability, latency, frequency or retention.

    Readers built their schedules and their own promises on it. Durations are compared by length, so
    `24h` is `P1D`.
    """
    if change.weaker:
        yield Problem(
            str(change), "keep the service level, or lower it in a new major version", change.facts
        )
