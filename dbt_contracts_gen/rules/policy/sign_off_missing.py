from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import SignOffPending
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("sign-off-missing", on=SignOffPending)
def sign_off_missing(change: SignOffPending, context: Context) -> Iterator[Problem]:
    """Policy asks for sign-off on a change, and an affected consumer has not approved it.

    An approval covers one exact change. If you edit that change, it must be approved again.
    Neither a waiver nor a lower severity can replace an approval.
    """
    finding = change.finding
    name = "NAME" if change.waiting[1:] else change.waiting[0]
    command = f'dcg approve {finding.fingerprint} --consumer {name} --reason "..."'
    yield Problem(
        f"{', '.join(change.waiting)} must approve that {finding.message}",
        "move the edit of CODEOWNERS to a pull request of its own; approvals beside it do not count"
        if change.owners_edited
        else f"{'each team runs' if change.waiting[1:] else 'that team runs'} `{command}`",
        facts=(finding.fingerprint,),
    )
