from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import RefAdded
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("deprecated-version-referenced", on=RefAdded, severity=Severity.WARNING)
def deprecated_version_referenced(change: RefAdded, context: Context) -> Iterator[Problem]:
    """A model or exposure started to read a deprecated version.

    It will have to move again before that version's date.
    """
    if change.deprecation_date:
        yield Problem(
            f"{change.reader} now reads {change.subject}, which ends on {change.deprecation_date}",
            "read a version that is not deprecated",
            facts=(change.reader,),
        )
