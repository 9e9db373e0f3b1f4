"""A column or a version left the contracts, and you had added lines to its YAML.

dbt would still enforce it, so your lines are turned into a comment. Move them or delete them.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

TEXT_COMMENTED_OUT: AnyRule = Rule(
    "text-commented-out", severity=Severity.WARNING, doc=__doc__, said_once=True
)
