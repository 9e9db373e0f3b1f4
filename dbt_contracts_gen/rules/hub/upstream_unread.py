"""What the hub has for one subscription cannot be read or used, so its pin stays as it was.

Nothing is known of how that table has changed. The other subscriptions are pulled, and the
command exits with 2.
"""

from dbt_contracts_gen.rules import AnyRule, Rule

UPSTREAM_UNREAD: AnyRule = Rule("upstream-unread", doc=__doc__)
