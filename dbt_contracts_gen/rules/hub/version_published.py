"""A contract differs from the one that the hub has under the same version.

A published version never changes, even if it was reverted since. Dates, status and addresses are
not part of it.
"""

from dbt_contracts_gen.rules import AnyRule, Rule

VERSION_PUBLISHED: AnyRule = Rule("version-published", doc=__doc__, waivable=False)
