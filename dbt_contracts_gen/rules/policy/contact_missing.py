from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import ContractReviewed
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("contact-missing", on=ContractReviewed, points_at="owner")
def contact_missing(change: ContractReviewed, context: Context) -> Iterator[Problem]:
    """A contract gives no way to reach its owner, and policy requires `contact`.

    An email address, a URL or a support channel will do.
    """
    contract, owner = change.contract, change.contract.owner
    is_reachable = owner and (owner.email or owner.url or owner.contact)
    if "contact" in change.policy.require and not is_reachable:
        yield Problem(
            f"contract {contract.id} gives no contact",
            "add `info.contact.email` (a `support` channel in ODCS)",
            facts=(contract.id,),
        )
