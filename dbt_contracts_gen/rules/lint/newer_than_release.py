"""A contract uses something that came after the release of the standard which it declares.

It is read and enforced all the same, but other tools may refuse the file. Declare the newer
release.
"""

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import AnyRule, Rule

NEWER_THAN_RELEASE: AnyRule = Rule("newer-than-release", severity=Severity.INFO, doc=__doc__)
