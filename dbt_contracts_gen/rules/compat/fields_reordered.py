from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import FieldsReordered
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.model.wording import listed
from dbt_contracts_gen.rules import Context, Problem, rule


@rule(
    "fields-reordered",
    on=FieldsReordered,
    severity=Severity.WARNING,
    bump=Bump.PATCH,
    reaches="column",
)
def fields_reordered(change: FieldsReordered, context: Context) -> Iterator[Problem]:
    """The fields of a struct are in a new order.

    Casts and unions match a struct's fields by position, so values can land in the wrong field.
    Reordering whole columns is no change.
    """
    yield Problem(
        f"the fields of {change.subject} are now in the order {listed(change.order)}",
        "keep the order, or make sure that the SQL builds the struct in the new one",
        facts=change.order,
    )
