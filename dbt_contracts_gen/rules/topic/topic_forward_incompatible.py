from collections.abc import Iterator

from dbt_contracts_gen.compare.topic_changes import Unreadable
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("topic-forward-incompatible", on=Unreadable, bump=Bump.MAJOR, about="wire")
def topic_forward_incompatible(change: Unreadable, context: Context) -> Iterator[Problem]:
    """An earlier schema of a topic cannot read records that the new one writes.

    Every consumer that has not upgraded fails on the first new record, and a registry in a FORWARD
    or FULL mode refuses the schema. Drop only fields that have a default, and widen no type.
    """
    if not change.is_backward:
        yield Problem(
            f"{change.subject} breaks {change.mode.value}: {change.reason}",
            "keep writing what the earlier schema reads, or start a new topic",
            facts=(change.problem,),
        )
