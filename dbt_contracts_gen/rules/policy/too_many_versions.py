from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import ModelReviewed
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("too-many-versions", on=ModelReviewed)
def too_many_versions(change: ModelReviewed, context: Context) -> Iterator[Problem]:
    """A model has more live versions than policy's `max_live_versions`.

    Each version costs a build, and spreads the readers over more tables. Drafts do not count.
    """
    most, live = change.policy.max_live_versions, change.live_versions
    if most and len(live) > most and change.model.version == live[-1]:
        yield Problem(
            f"{change.name} has {len(live)} live versions, and policy allows {most}",
            f"retire v{live[0]} first, with `dcg retire {change.name}`",
        )
