"""A table that you subscribe to has a newer version.

Nothing changes for you until you move. The finding lists the models that a move would hurt.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

UPSTREAM_NEW_VERSION: AnyRule = Rule("upstream-new-version", severity=Severity.INFO, doc=__doc__)
