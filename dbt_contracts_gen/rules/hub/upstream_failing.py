"""A table that you subscribe to failed its checks when its producer last published.

Your models may be built on rows that break the contract.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

UPSTREAM_FAILING: AnyRule = Rule("upstream-failing", severity=Severity.WARNING, doc=__doc__)
