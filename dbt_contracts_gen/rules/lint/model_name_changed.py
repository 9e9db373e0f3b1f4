"""A table's name has characters that a dbt model's name cannot have.

The model gets a name with underscores in their place. To choose it yourself, set `name` under the
table's `dbt` key.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

MODEL_NAME_CHANGED: AnyRule = Rule("model-name-changed", severity=Severity.WARNING, doc=__doc__)
