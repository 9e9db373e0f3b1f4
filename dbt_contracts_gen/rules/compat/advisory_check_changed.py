from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("advisory-check-changed", on=GuaranteeLost, severity=Severity.WARNING, bump=Bump.MINOR)
def advisory_check_changed(change: GuaranteeLost, context: Context) -> Iterator[Problem]:
    """A check that only warned or was prose is looser or gone, or a singular test was rewritten.

    The first never stopped a bad row. Two versions of a singular test cannot be ranked, so a person
    should read them.
    """
    if change.is_advisory:
        yield Problem(str(change), "make sure that no reader counts on it", change.facts)
