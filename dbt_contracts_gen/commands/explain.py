"""`dcg explain`: what a rule means."""

from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.rules import AnyRule, all_rules


def rules_named(rule_id: str | None) -> list[AnyRule]:
    rules = all_rules()
    if rule_id is None:
        return list(rules.values())
    if rule_id not in rules:
        raise DcgError(f"there is no rule `{rule_id}`", suggest(rule_id, rules))
    return [rules[rule_id]]
