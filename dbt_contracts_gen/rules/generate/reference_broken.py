"""A column refers to a column that the other table's contract does not have.

No `relationships` test is written for it. Correct the column's name.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

REFERENCE_BROKEN: AnyRule = Rule("reference-broken", severity=Severity.WARNING, doc=__doc__)
