"""A column's minimum is greater than its maximum.

Every value other than null fails the test. Correct one of the two limits.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

LIMITS_CONTRADICT: AnyRule = Rule("limits-contradict", severity=Severity.WARNING, doc=__doc__)
