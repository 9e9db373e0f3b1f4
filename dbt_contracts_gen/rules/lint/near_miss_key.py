"""A key looks like a misspelling of one that the standard has.

The standard allows unknown keys in many places, so `requiered: true` is valid and promises nothing.
Correct the spelling. If the key is your own, move it to `config` (`customProperties` in ODCS).
"""

from dbt_contracts_gen.rules import AnyRule, Rule

NEAR_MISS_KEY: AnyRule = Rule("near-miss-key", doc=__doc__)
