"""A freshness promise names no known column, or gives no length of time.

No test can be written for it. Name the column as `model.column`, and give a duration such as `6h`.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

FRESHNESS_UNMEASURABLE: AnyRule = Rule(
    "freshness-unmeasurable", severity=Severity.WARNING, doc=__doc__
)
