"""A contract has a fault that would stop `dcg generate`.

Examples are a column with no type, a `$ref` that points at nothing, and two files that describe the
same version of a model. The message names the cause and the fix.
"""

from dbt_contracts_gen.rules import AnyRule, Rule

CONTRACT_UNUSABLE: AnyRule = Rule("contract-unusable", doc=__doc__)
