from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost
from dbt_contracts_gen.model.promises import PrimaryKey
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule(
    "primary-key-changed",
    on=GuaranteeLost,
    bump=Bump.MAJOR,
    reaches="rows",
    same_cause_as="uniqueness-removed",
)
def primary_key_changed(change: GuaranteeLost, context: Context) -> Iterator[Problem]:
    """The primary key is gone or has other columns.

    The table's grain is no longer what readers join on, so their rows may multiply. Tests for
    uniqueness and nulls on the same columns are an equivalent.
    """
    if change.breaks(PrimaryKey):
        yield Problem(str(change), keep_or_migrate("keep the key", change), change.facts)
