"""A table, a version or a column that you subscribe to is no longer published.

Every pull reports it until the subscription no longer names it.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

UPSTREAM_REMOVED: AnyRule = Rule("upstream-removed", severity=Severity.ERROR, doc=__doc__)
