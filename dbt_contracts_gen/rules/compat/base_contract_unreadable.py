from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import BaseUnreadable
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("base-contract-unreadable", on=BaseUnreadable)
def base_contract_unreadable(change: BaseUnreadable, context: Context) -> Iterator[Problem]:
    """A contract cannot be read as it stands on the base branch.

    Nothing can show that the change keeps its promises. The change that repairs the file needs a
    person to compare the two, and a waiver.
    """
    file = change.at.file if change.at else ""
    yield Problem(
        f"{file} cannot be read on the base branch: {change.cause}",
        "compare the old and the new file yourself, then waive this finding",
        facts=(file, change.cause),
    )
