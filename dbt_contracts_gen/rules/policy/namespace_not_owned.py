from collections.abc import Iterator
from fnmatch import fnmatchcase

from dbt_contracts_gen.compare.governance import ContractReviewed
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("namespace-not-owned", on=ContractReviewed, points_at="owner")
def namespace_not_owned(change: ContractReviewed, context: Context) -> Iterator[Problem]:
    """A contract publishes under a name that policy gives to another team.

    Each pattern in `namespaces` is tried on the contract's id, its domain and its models' names.
    """
    contract = change.contract
    owner = (contract.owner and contract.owner.name) or "nobody"
    names = (contract.id, contract.domain, *(table.name for table in contract.interfaces))
    for namespace in change.policy.namespaces:
        inside = [n for n in names if n and fnmatchcase(n.lower(), namespace.pattern.lower())]
        if inside and owner.lower() not in map(str.lower, namespace.owners):
            owners = " or ".join(namespace.owners) or "nobody"
            yield Problem(
                f"{inside[0]} is in `{namespace.pattern}`, which belongs to {owners}, not {owner}",
                f"choose another name, or hand the contract to {owners}",
                facts=(contract.id, namespace.pattern, owner),
            )
