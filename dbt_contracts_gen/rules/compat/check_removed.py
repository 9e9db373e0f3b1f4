from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost
from dbt_contracts_gen.model.promises import (
    Metric,
    MultipleOf,
    Opaque,
    RowRule,
    SqlCheck,
    UniqueItems,
)
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule("check-removed", on=GuaranteeLost, bump=Bump.MAJOR)
def check_removed(change: GuaranteeLost, context: Context) -> Iterator[Problem]:
    """A row rule, quality check or custom test is gone, looser, or changed beyond comparison.

    Rows that it kept out may now reach readers. Respelling a condition is no change. To tighten one
    that cannot be compared, add the new check beside the old.
    """
    if change.breaks(MultipleOf, UniqueItems, RowRule, Metric, SqlCheck, Opaque):
        yield Problem(str(change), keep_or_migrate("keep the check", change), change.facts)
