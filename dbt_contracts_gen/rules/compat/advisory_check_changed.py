from collections.abc import Iterator

from dbt_contracts_gen.compare.guarantee_changes import GuaranteeLost
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("advisory-check-changed", on=GuaranteeLost, severity=Severity.WARNING, bump=Bump.MINOR)
def advisory_check_changed(change: GuaranteeLost, context: Context) -> Iterator[Problem]:
    """A check that could not fail a build was loosened or removed, or a singular test changed.

    A check that only warned, or was only prose, never stopped a bad row. We cannot tell which of
    two versions of a singular test is stricter, so a person should read them.
    """
    if change.is_advisory:
        yield Problem(str(change), "make sure that no reader relies on it", change.facts)
