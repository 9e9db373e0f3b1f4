"""`dcg test` found data on a server that breaks its contract.

Correct the data, or the contract if the data is right.
"""

from dbt_contracts_gen.rules import AnyRule, Rule

LIVE_CHECK_FAILED: AnyRule = Rule("live-check-failed", doc=__doc__)
