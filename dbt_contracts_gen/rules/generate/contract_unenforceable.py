"""dbt cannot enforce a contract on this kind of model.

dbt enforces contracts only on SQL tables, views and incremental models. Other models get tests
alone. Set `enforce: false` under the `dbt` key to accept that.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

CONTRACT_UNENFORCEABLE: AnyRule = Rule(
    "contract-unenforceable", severity=Severity.WARNING, doc=__doc__
)
