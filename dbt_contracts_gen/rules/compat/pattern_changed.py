from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost
from dbt_contracts_gen.model.promises import Format, Pattern
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule("pattern-changed", on=GuaranteeLost, bump=Bump.MAJOR, same_cause_as="check-removed")
def pattern_changed(change: GuaranteeLost, context: Context) -> Iterator[Problem]:
    """A column's pattern or format is different or gone.

    Readers that parse the value may fail. We cannot tell which of two regular expressions is
    stricter, so to tighten one, add the second beside it.
    """
    if change.breaks(Pattern, Format):
        yield Problem(str(change), keep_or_migrate("keep the pattern", change), change.facts)
