"""A retention or a latency names a column, and still cannot be tested.

Name each column as `model.column`, and give a duration such as `30d`. A latency needs both
`sourceTimestampField` and `processedTimestampField`, in one table.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

SERVICE_LEVEL_UNMEASURABLE: AnyRule = Rule(
    "service-level-unmeasurable", severity=Severity.WARNING, doc=__doc__
)
