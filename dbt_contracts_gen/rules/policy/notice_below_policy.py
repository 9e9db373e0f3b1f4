from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import ContractReviewed
from dbt_contracts_gen.model.durations import parse_duration
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("notice-below-policy", on=ContractReviewed, points_at="terms")
def notice_below_policy(change: ContractReviewed, context: Context) -> Iterator[Problem]:
    """A contract promises less notice than policy's `min_notice_days`.

    A contract that states no notice period gets the policy's.
    """
    contract, least = change.contract, change.policy.min_notice_days or 0
    written = (parse_duration(table.keys.notice_period or "") for table in contract.interfaces)
    periods = [period.days for period in (contract.notice_period, *written) if period is not None]
    if periods and min(periods) < least:
        yield Problem(
            f"contract {contract.id} gives {counted(min(periods), 'day')} of notice,"
            f" and policy asks for {least}",
            f"set its notice period to `P{least}D` or more",
            facts=(contract.id, str(min(periods))),
        )
