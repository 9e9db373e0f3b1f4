"""A new column would stop a subscriber's model from building.

That model passes every column on with `select *`, and its enforced contract lacks the new one.
"""

from dbt_contracts_gen.rules import AnyRule, Rule

COLUMN_REFUSED: AnyRule = Rule("column-refused", doc=__doc__)
