from collections.abc import Iterator

from dbt_contracts_gen.compare.contract_changes import NoticePeriodChanged
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule(
    "notice-period-shortened", on=NoticePeriodChanged, bump=Bump.MAJOR, sign_off="early-retirement"
)
def notice_period_shortened(change: NoticePeriodChanged, context: Context) -> Iterator[Problem]:
    """A contract, or one of its models, gives less notice than it did.

    Readers planned on that much time to leave a version. Shorten it in a new major version.
    """
    if change.after_days < change.before_days:
        whose = change.label or f"contract {change.contract.id}"
        yield Problem(
            f"the notice period of {whose} "
            f"fell from {change.before_days} to {change.after_days} days",
            "keep the period, or shorten it in a new major version",
            facts=(change.contract.id, str(change.after_days)),
        )
