"""The schema registry will not take a topic's schema.

The finding lists the registry's own reasons. Add optional fields beside the old ones, or start a
new topic.
"""

from dbt_contracts_gen.rules import AnyRule, Rule

REGISTRY_REFUSED: AnyRule = Rule("registry-refused", doc=__doc__)
