"""A decimal column has no precision.

Many warehouses would round it to a whole number, so it is written with the precision and scale of
`generate.default_decimal`. Give the column its own.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

DECIMAL_UNSIZED: AnyRule = Rule("decimal-unsized", severity=Severity.WARNING, doc=__doc__)
