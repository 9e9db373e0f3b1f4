"""A nested type contains itself.

No warehouse has such a type, so the inner field is stored as JSON. Give it `type: json` to say that
this is what you want.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

RECURSIVE_TYPE: AnyRule = Rule("recursive-type", severity=Severity.WARNING, doc=__doc__)
