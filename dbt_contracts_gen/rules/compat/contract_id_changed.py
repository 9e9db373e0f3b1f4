from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import Fact, FactChanged
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("contract-id-changed", on=FactChanged, severity=Severity.WARNING)
def contract_id_changed(change: FactChanged, context: Context) -> Iterator[Problem]:
    """The same models are now under a contract with another id.

    Catalogs and consumers that know the contract by its id lose track of it.
    """
    if change.fact is Fact.ID:
        yield Problem(str(change), "keep the id, or update whatever refers to it", change.facts)
