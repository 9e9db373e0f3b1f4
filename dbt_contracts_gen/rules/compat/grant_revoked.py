from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import GrantsRevoked
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("grant-revoked", on=GrantsRevoked, bump=Bump.MAJOR)
def grant_revoked(change: GrantsRevoked, context: Context) -> Iterator[Problem]:
    """A role lost a privilege on the table.

    dbt revokes it on the next run, and that role's queries fail. Waive the finding once the role
    has moved on.
    """
    yield Problem(
        f"{listed(change.grantees)} lost `{change.privilege}` on {change.subject}",
        "keep the grant until its users have moved",
        facts=(change.privilege, *change.grantees),
    )
