"""A `dbt` key stands where it is not read.

Its settings would be ignored, and a private model could become public, so `dcg generate` stops
here. The key goes under `config` (`customProperties` in ODCS) of the contract, a model or a
column.
"""

from dbt_contracts_gen.rules import AnyRule, Rule

DBT_KEY_MISPLACED: AnyRule = Rule("dbt-key-misplaced", doc=__doc__)
