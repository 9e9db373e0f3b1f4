from collections.abc import Iterator

from dbt_contracts_gen.compare.contract_changes import VersionStep
from dbt_contracts_gen.model.semver import parse_version
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("version-went-backwards", on=VersionStep)
def version_went_backwards(change: VersionStep, context: Context) -> Iterator[Problem]:
    """A contract's version is lower than it was.

    One number would then name two different contracts. To undo a change, publish the old content
    under a higher number.
    """
    old, new = parse_version(change.contract.version), parse_version(change.after)
    if old and new and new < old:
        yield Problem(
            f"contract {change.contract.id} "
            f"went from {change.contract.version} back to {change.after}",
            f"set the version to {change.enough} or higher",
            change.facts,
        )
