from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import SignOffPending
from dbt_contracts_gen.model.consumer import HUB
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("sign-off-missing", on=SignOffPending)
def sign_off_missing(change: SignOffPending, context: Context) -> Iterator[Problem]:
    """Policy asks for sign-off on a change, and an affected consumer has not approved it.

    An approval covers one exact change. If you edit that change, it must be approved again.
    Neither a waiver nor a lower severity can replace an approval.
    """
    finding, own = change.finding, [name for name in change.waiting if not name.startswith(HUB)]
    steps = []
    if own and change.owners_edited:
        move = "move the edit of CODEOWNERS to a pull request of its own"
        steps.append(f"{move}; approvals beside it do not count")
    elif own:
        name = "NAME" if own[1:] else own[0]
        command = f'dcg approve {finding.fingerprint} --consumer {name} --reason "..."'
        steps.append(f"{'each team runs' if own[1:] else 'that team runs'} `{command}`")
    yield Problem(
        f"{', '.join(change.waiting)} must approve that {finding.message}",
        "; ".join(filter(None, (*steps, change.in_hub))),
        facts=(finding.fingerprint,),
    )
