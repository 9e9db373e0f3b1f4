from collections.abc import Iterator

from dbt_contracts_gen.compare.contract_changes import TermsChanged
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("terms-changed", on=TermsChanged, severity=Severity.WARNING, bump=Bump.MINOR)
def terms_changed(change: TermsChanged, context: Context) -> Iterator[Problem]:
    """A contract's terms of use changed.

    What readers do with the data, or pay for it, may no longer be what they agreed to.
    """
    verb = "changed" if change.before and change.after else "added" if change.after else "removed"
    yield Problem(
        f"the `{change.term}` terms of contract {change.contract.id} were {verb}",
        "tell the consumers",
        facts=(change.contract.id, change.term, change.after or ""),
    )
