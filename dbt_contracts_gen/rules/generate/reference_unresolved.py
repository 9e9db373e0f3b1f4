"""A column refers to a table that is neither in the project nor in a contract.

No `relationships` test is written for it. Correct the name, or add the model.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

REFERENCE_UNRESOLVED: AnyRule = Rule("reference-unresolved", severity=Severity.WARNING, doc=__doc__)
