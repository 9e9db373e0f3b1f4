from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import Fact, FactChanged
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("classification-changed", on=FactChanged, severity=Severity.WARNING, bump=Bump.MINOR)
def classification_changed(change: FactChanged, context: Context) -> Iterator[Problem]:
    """A column's classification or PII flag changed.

    Masking and access policies that follow the label may now hide the column, or expose it.
    """
    if change.fact in (Fact.CLASSIFICATION, Fact.PII):
        yield Problem(str(change), "check the access policies that follow this label", change.facts)
