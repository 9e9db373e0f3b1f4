"""A contract has no version, or one that does not start with a number.

The dbt version of each model comes from the contract's major version, so its models are taken to be
version 1. Write a version such as `1.0.0`.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

VERSION_UNREADABLE: AnyRule = Rule("version-unreadable", severity=Severity.WARNING, doc=__doc__)
