from collections.abc import Iterator

from dbt_contracts_gen.compare.guard_changes import ContractRemoved
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule(
    "contract-removed",
    on=ContractRemoved,
    bump=Bump.MAJOR,
    sign_off="early-retirement",
    same_cause_as="enforcement-off",
)
def contract_removed(change: ContractRemoved, context: Context) -> Iterator[Problem]:
    """A model's data contract was deleted, and the model stays.

    Its table is still built, and nothing is promised of it any more. Give readers notice with a
    `deprecation_date`, or waive the finding.
    """
    yield Problem(
        f"{change.name} is no longer under a data contract",
        "keep the contract, set a `deprecation_date`, and delete it once that date has come",
    )
