from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import LatestMoved
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule(
    "latest-version-moved",
    on=LatestMoved,
    severity=Severity.WARNING,
    reaches="unpinned",
    needs_dbt=True,
)
def latest_version_moved(change: LatestMoved, context: Context) -> Iterator[Problem]:
    """An unpinned `ref()` now reads another version.

    Models that name no version change with no edit of their own. The finding lists what the new
    latest version lacks. `dcg promote` can pin those that would break.
    """
    yield Problem(
        f"an unpinned ref to {change.name} now reads {change.latest.label}, and not {change.label}",
        "pin each reader that is not ready to the old version",
        facts=(change.latest.label,),
        details=tuple(("differs", text) for text in change.differences),
    )
