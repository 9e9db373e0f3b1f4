from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import DeprecationChanged
from dbt_contracts_gen.rules import Context, Problem, rule


@rule(
    "notice-too-short",
    on=DeprecationChanged,
    reaches="column",
    sign_off="early-retirement",
    about="notice",
)
def notice_too_short(change: DeprecationChanged, context: Context) -> Iterator[Problem]:
    """A deprecation date was set or moved to less than the notice period from today.

    Readers have no time to move before the next change removes the version or column. The period is
    the longest of the contract's, `check.min_notice_days` and the policy's, as on the base branch.
    If none is set, the date must lie in the future.
    """
    earliest = context.earliest_removal(change.name)
    if change.cuts_notice(context.today, earliest):
        yield Problem(
            f"{change.subject} may be removed on {change.after}, which is too little notice",
            f"set the date to {min(earliest, change.before or earliest)} or later",
            facts=(str(change.after),),
        )
