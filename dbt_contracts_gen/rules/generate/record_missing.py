"""A generated entry has no record in `.dcg/generated/`.

The record says which lines `dcg generate` wrote. Without it, a column or a test that leaves the
contract stays in the YAML.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

RECORD_MISSING: AnyRule = Rule(
    "record-missing", severity=Severity.WARNING, doc=__doc__, said_once=True
)
