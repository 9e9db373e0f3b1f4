from collections.abc import Iterator

from dbt_contracts_gen.compare.topic_changes import Unreadable
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("topic-backward-incompatible", on=Unreadable, bump=Bump.MAJOR, about="wire")
def topic_backward_incompatible(change: Unreadable, context: Context) -> Iterator[Problem]:
    """A topic's new schema cannot read records that an earlier one wrote.

    A consumer that upgrades fails on the old records that are still in the topic, and a registry in
    a BACKWARD or FULL mode refuses the schema. Give a new field a default, and only widen types.
    In JSON Schema, adding even an optional property is such a change unless the earlier schema had
    `additionalProperties: false`.
    """
    if change.is_backward:
        yield Problem(
            f"{change.subject} breaks {change.mode.value}: {change.reason}",
            "add optional fields beside the old ones and only widen types, or start a new topic",
            facts=(change.problem,),
        )
