from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("length-limit-raised", on=GuaranteeLost, severity=Severity.WARNING, bump=Bump.MINOR)
def length_limit_raised(change: GuaranteeLost, context: Context) -> Iterator[Problem]:
    """A contract's `maxLength` is higher than it was.

    Queries keep working, but a reader that copies the column into one of the old size may not.
    """
    if change.is_wider_text:
        yield Problem(
            str(change),
            "tell the readers that copy it into a column of the old length",
            change.facts,
        )
