from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost
from dbt_contracts_gen.model.promises import Freshness
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule(
    "freshness-loosened", on=GuaranteeLost, bump=Bump.MAJOR, reaches="rows", sign_off="loosened-sla"
)
def freshness_loosened(change: GuaranteeLost, context: Context) -> Iterator[Problem]:
    """The data may be older than was promised.

    Reports and jobs that run on a schedule read stale rows.
    """
    if change.breaks(Freshness):
        yield Problem(str(change), keep_or_migrate("keep the limit", change), change.facts)
