"""A contract describes no table.

Nothing is generated from it, and the gate guards nothing for it. List its tables under `models`
(`schema` in ODCS).
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

CONTRACT_EMPTY: AnyRule = Rule("contract-empty", severity=Severity.WARNING, doc=__doc__)
