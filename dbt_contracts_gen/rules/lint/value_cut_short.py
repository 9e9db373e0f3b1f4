"""A comma has ended a value early, so the contract says something else than was meant.

Between braces or brackets YAML ends an unquoted value at a comma, which makes `{maximum: 1,000}` a
maximum of 1 and a key called `000`. `dcg generate` stops here. Write numbers without commas, and
put other values in quotes.
"""

from dbt_contracts_gen.rules import AnyRule, Rule

VALUE_CUT_SHORT: AnyRule = Rule("value-cut-short", doc=__doc__)
