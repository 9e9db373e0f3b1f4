"""How much notice the readers of each model are owed."""

from collections.abc import Sequence
from datetime import date, timedelta

from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.durations import parse_duration
from dbt_contracts_gen.model.policy import Policy
from dbt_contracts_gen.rules import Context
from dbt_contracts_gen.settings.check import CheckSettings


def notice_context(
    contracts: Sequence[Contract], settings: CheckSettings, policy: Policy, today: date
) -> Context:
    """The longest counts: the model's period or else its contract's, the gate's, the policy's."""
    periods: dict[str, timedelta] = {}
    for contract in contracts:
        for model in contract.interfaces:
            own = parse_duration(model.keys.notice_period or "") or contract.notice_period
            if own:
                periods[model.name] = max(own, periods.get(model.name, own))
    least = max(settings.min_notice_days, policy.min_notice_days or 0)
    return Context(today, timedelta(least), periods)
