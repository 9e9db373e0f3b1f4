"""A quality check has no threshold.

Without one there is no result that could fail, so no test is written. Add a threshold such as
`mustBe: 0`.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

QUALITY_CHECK_INCOMPLETE: AnyRule = Rule(
    "quality-check-incomplete", severity=Severity.WARNING, doc=__doc__
)
