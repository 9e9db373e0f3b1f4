"""`dcg test` found data that breaks a promise whose severity is `warn`.

The run still passes. Correct the data, or the contract if the data is right.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

LIVE_CHECK_WARNED: AnyRule = Rule("live-check-warned", severity=Severity.WARNING, doc=__doc__)
