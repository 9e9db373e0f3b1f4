"""A column is marked as a key, but the model's `primaryKey` list leaves it out.

The list is the one that counts. Declare the key either on the columns or in the list.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

PRIMARY_KEY_AMBIGUOUS: AnyRule = Rule(
    "primary-key-ambiguous", severity=Severity.WARNING, doc=__doc__
)
