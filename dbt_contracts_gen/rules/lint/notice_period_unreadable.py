"""A contract's notice period is not a length of time.

The gate cannot hold a deprecation date to it. Write it as `P3M` or `90 days`.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

NOTICE_PERIOD_UNREADABLE: AnyRule = Rule(
    "notice-period-unreadable", severity=Severity.WARNING, doc=__doc__
)
