"""A version or a column that you subscribe to is past its deprecation date.

Its producer is waiting for you. Move, and then say so with `dcg approve`.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

UPSTREAM_OVERDUE: AnyRule = Rule("upstream-overdue", severity=Severity.WARNING, doc=__doc__)
