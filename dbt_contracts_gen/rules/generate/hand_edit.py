"""Someone changed a line or a macro that `dcg generate` wrote.

The contract's value is put back, and the message quotes what was replaced. An edited description is
kept, and stops following the contract. Make lasting changes in the contract.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

HAND_EDIT: AnyRule = Rule(
    "hand-edit", severity=Severity.WARNING, doc=__doc__, said_once=True, quotes_lost_text=True
)
