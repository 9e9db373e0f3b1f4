"""Your dbt YAML and the contract disagree, and your value is the one that dbt uses.

This is a note for a description or a `meta` value, and a warning for a primary key. Delete your
value to get the contract's.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

OWN_VALUE_KEPT: AnyRule = Rule("own-value-kept", severity=Severity.WARNING, doc=__doc__)
