"""An array, a map or an object does not say what it holds.

It is written with the warehouse's type for JSON, and nothing inside it is checked. Describe its
fields or items.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

NESTED_TYPE_BARE: AnyRule = Rule("nested-type-bare", severity=Severity.WARNING, doc=__doc__)
