from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import VersionStillRead
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("version-still-read", on=VersionStillRead, sign_off="early-retirement", reaches="column")
def version_still_read(change: VersionStillRead, context: Context) -> Iterator[Problem]:
    """A model or a version was removed while a project in the hub still subscribes to it.

    Its date has come, but a date moves no reader. The subscriber moves with `dcg hub subscribe`,
    and then says so with `dcg approve` or with its next `dcg hub publish`.
    """
    yield Problem(
        f"{change.finding.subject} is removed, and still read by {listed(change.readers)}",
        "keep it until they have moved or run `dcg approve`",
    )
