"""The registry holds a subject to another compatibility mode than the project does.

`dcg check` and the registry may then disagree about a change. `dcg registry publish` sets the
project's mode.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

REGISTRY_MODE_DIFFERS: AnyRule = Rule(
    "registry-mode-differs", severity=Severity.WARNING, doc=__doc__
)
