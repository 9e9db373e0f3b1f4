from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import ModelAdded
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("model-added", on=ModelAdded, severity=Severity.INFO, bump=Bump.MINOR)
def model_added(change: ModelAdded, context: Context) -> Iterator[Problem]:
    """A model or a version is new, or newly under contract.

    It is guarded from the next change on.
    """
    yield Problem(f"{change.subject} is newly under contract", "")
