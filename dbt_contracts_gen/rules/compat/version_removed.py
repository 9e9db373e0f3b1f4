from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import ModelRemoved
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("version-removed", on=ModelRemoved, bump=Bump.MAJOR, sign_off="early-retirement")
def version_removed(change: ModelRemoved, context: Context) -> Iterator[Problem]:
    """A version was removed before the deprecation date that the base branch gives it.

    Readers pinned to it fail, and its table goes stale. A major bump that replaces the old version
    is such a removal: the new one must stand beside it. Only a contract that declares `consumers:
    []`, for a model that nothing in the project reads, may skip that.
    """
    if change.whole or context.has_come(change.deprecation_date):
        return
    heir, day = change.replaced_by, change.deprecation_date
    fate = f"replaced by {heir.label}" if heir else change.how.value
    when = f"before its deprecation date, {day}" if day else "with no deprecation date"
    wait = f"keep it until {day}" if day else "keep it, and set a `deprecation_date`"
    yield Problem(
        f"{change.subject} was {fate} {when}",
        f"run `dcg migrate {change.name}` to serve both versions"
        if heir
        else f"{wait}; then run `dcg retire {change.name}`",
        facts=(fate, *change.differences),
        details=tuple(("differs", text) for text in change.differences),
    )
