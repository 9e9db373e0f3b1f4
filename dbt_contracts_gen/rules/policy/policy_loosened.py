from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import PolicyLoosened
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("policy-loosened", on=PolicyLoosened, severity=Severity.WARNING)
def policy_loosened(change: PolicyLoosened, context: Context) -> Iterator[Problem]:
    """A policy is looser than the one that it extends.

    The looser value is ignored, and the stricter one applies.
    """
    loose = change.loosening
    yield Problem(
        f"`{loose.key}: {loose.written}` is ignored: the policy above it says {loose.binding}",
        "remove the line, or make it stricter",
        facts=(loose.location.file, loose.key),
    )
