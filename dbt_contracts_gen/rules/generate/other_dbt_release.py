"""The YAML is written for another dbt release than the one that is installed.

The syntax stays as it was first written, so that every machine generates the same files. To change
over, set `dbt_version` in dcg.yml.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

OTHER_DBT_RELEASE: AnyRule = Rule("other-dbt-release", severity=Severity.WARNING, doc=__doc__)
