from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import Fact, FactChanged
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("enforcement-off", on=FactChanged, bump=Bump.MAJOR)
def enforcement_off(change: FactChanged, context: Context) -> Iterator[Problem]:
    """A model's dbt contract is no longer enforced.

    dbt stops checking the table's shape, and the next change could break it unseen. To stop
    supporting a model, give it a `deprecation_date` and remove it when the date has come.
    """
    if change.fact is Fact.ENFORCED and change.after == "off":
        yield Problem(
            f"the contract of {change.subject} is no longer enforced", "switch enforcement back on"
        )
