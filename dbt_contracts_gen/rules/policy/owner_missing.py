from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import ContractReviewed
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("owner-missing", on=ContractReviewed, points_at="owner")
def owner_missing(change: ContractReviewed, context: Context) -> Iterator[Problem]:
    """A contract names no owner, and policy requires `owner`.

    Nobody answers when the table is late or wrong.
    """
    contract = change.contract
    if "owner" in change.policy.require and not (contract.owner and contract.owner.name):
        yield Problem(
            f"contract {contract.id} names no owner",
            "name the team in `info.owner` (`team.name` in ODCS)",
            facts=(contract.id,),
        )
