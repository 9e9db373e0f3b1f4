from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost
from dbt_contracts_gen.model.promises import Reference
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule("reference-removed", on=GuaranteeLost, bump=Bump.MAJOR)
def reference_removed(change: GuaranteeLost, context: Context) -> Iterator[Problem]:
    """A column may now point at a row that does not exist.

    Inner joins to the other table may lose rows. A foreign key and a `relationships` test are
    equivalent.
    """
    if change.breaks(Reference):
        yield Problem(str(change), keep_or_migrate("keep the reference", change), change.facts)
