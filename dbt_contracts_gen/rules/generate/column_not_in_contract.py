"""The dbt YAML describes a column that the contract does not have.

Either dbt enforces a column that nobody promised, or the column's tests no longer run. Add it to
the contract, or delete it from the YAML.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

COLUMN_NOT_IN_CONTRACT: AnyRule = Rule(
    "column-not-in-contract", severity=Severity.WARNING, doc=__doc__
)
