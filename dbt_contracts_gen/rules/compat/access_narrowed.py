from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import Fact, FactChanged
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule

_REACH: dict[str | None, int] = {"private": 0, "protected": 1, "public": 2}


@rule("access-narrowed", on=FactChanged, bump=Bump.MAJOR, needs_dbt=True)
def access_narrowed(change: FactChanged, context: Context) -> Iterator[Problem]:
    """Fewer models may `ref()` this one.

    Other projects lose a model that is no longer public, and other groups one that is now private.
    Narrow the access of a new version.
    """
    if change.fact is Fact.ACCESS and _REACH.get(change.after, 0) < _REACH.get(change.before, 0):
        yield Problem(
            str(change), keep_or_migrate(f"keep it {change.before}", change), change.facts
        )
