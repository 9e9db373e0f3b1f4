"""A model reads a column that the producer's contract has never had.

The producer may change or drop such a column without a check or a notice.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

UPSTREAM_UNPROMISED: AnyRule = Rule("upstream-unpromised", severity=Severity.WARNING, doc=__doc__)
