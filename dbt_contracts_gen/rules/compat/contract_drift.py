from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import Drifted
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("contract-drift", on=Drifted)
def contract_drift(change: Drifted, context: Context) -> Iterator[Problem]:
    """The dbt project does not do what the contract says.

    Someone changed the contract and did not generate, or edited the generated YAML, so readers are
    promised what nothing enforces. It is checked for each model whose contract or dbt files the
    change touches.
    """
    yield Problem(
        f"{change.subject} in dbt differs from its contract",
        "make the change in the contract, and run `dcg generate`",
        facts=change.differences,
        details=tuple(("differs", text) for text in change.differences),
    )
