from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import ContractReviewed
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("sla-unmeasurable", on=ContractReviewed)
def sla_unmeasurable(change: ContractReviewed, context: Context) -> Iterator[Problem]:
    """A service level cannot be measured, and policy requires `measurable-slas`.

    Freshness needs a duration and a column. Latency and retention need a duration, and availability
    a percentage.
    """
    if "measurable-slas" not in change.policy.require:
        return
    for level in change.contract.service_levels:
        is_timed = level.name in ("freshness", "latency", "retention") and level.text != "unlimited"
        lacks = {
            "a duration, such as `6h`": is_timed and level.duration is None,
            "a column, as `model.column`": level.name == "freshness" and level.column is None,
            "a percentage": level.name == "availability" and level.percent is None,
        }
        if missing := [what for what, is_lacking in lacks.items() if is_lacking]:
            yield Problem(
                f"the {level.name} of contract {change.contract.id} cannot be measured",
                f"give it {' and '.join(missing)}",
                facts=(change.contract.id, level.name),
            )
