"""An incremental model was given `on_schema_change: append_new_columns`.

dbt allows only that value or `fail` on an incremental model with a contract. This is a note when
the model set nothing, and a warning when it set another value.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

ON_SCHEMA_CHANGE_SET: AnyRule = Rule("on-schema-change-set", severity=Severity.WARNING, doc=__doc__)
