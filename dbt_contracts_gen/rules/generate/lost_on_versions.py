"""The model has a property that dbt ignores once a model has versions.

`time_spine` is such a property. Set `versioned: false` under the contract's `dbt` key.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

LOST_ON_VERSIONS: AnyRule = Rule("lost-on-versions", severity=Severity.WARNING, doc=__doc__)
