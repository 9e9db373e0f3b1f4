from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import Fact, FactChanged
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule("meaning-changed", on=FactChanged, bump=Bump.MAJOR, covers_values=True)
def meaning_changed(change: FactChanged, context: Context) -> Iterator[Problem]:
    """A column's declared unit or time zone changed or was withdrawn.

    No query fails, and every result is wrong: dollars are summed as cents. Give the new meaning a
    new column or a new version.
    """
    if change.fact in (Fact.UNIT, Fact.TIME_ZONE) and change.before:
        yield Problem(
            str(change), keep_or_migrate(f"keep the {change.fact.value}", change), change.facts
        )
