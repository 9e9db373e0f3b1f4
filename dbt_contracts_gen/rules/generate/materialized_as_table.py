"""A model that was a view by dbt's default is now a table.

A view cannot have constraints, so a model that sets no materialization becomes a table when it gets
a contract. To keep the view, write `materialized: view` under the `dbt` key.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

MATERIALIZED_AS_TABLE: AnyRule = Rule(
    "materialized-as-table", severity=Severity.WARNING, doc=__doc__, said_once=True
)
