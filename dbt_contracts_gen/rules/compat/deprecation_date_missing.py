from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import LeftUndated
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("deprecation-date-missing", on=LeftUndated, about="notice")
def deprecation_date_missing(change: LeftUndated, context: Context) -> Iterator[Problem]:
    """A newer version is latest, and the old one has no deprecation date.

    Its readers are never told to move, and it can never be removed. A state that the base branch
    already has is not reported.
    """
    yield Problem(
        f"{change.subject} has no deprecation date, although v{change.latest} is latest",
        f"give it a `deprecation_date` of {context.earliest_removal(change.name)} or later",
    )
