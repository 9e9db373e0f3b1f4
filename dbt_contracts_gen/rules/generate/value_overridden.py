"""The contract replaces a value that you wrote in the dbt YAML.

What dbt builds must be what the contract promises. Your line stays above the new one as a comment.
Delete it, or change the contract.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

VALUE_OVERRIDDEN: AnyRule = Rule(
    "value-overridden", severity=Severity.WARNING, doc=__doc__, said_once=True
)
