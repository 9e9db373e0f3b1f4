"""A version or a column that you subscribe to is deprecated.

Its producer may remove it once its date has come and you have left it.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

UPSTREAM_DEPRECATED: AnyRule = Rule("upstream-deprecated", severity=Severity.WARNING, doc=__doc__)
