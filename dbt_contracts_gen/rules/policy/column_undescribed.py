from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import ColumnReviewed
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("column-undescribed", on=ColumnReviewed)
def column_undescribed(change: ColumnReviewed, context: Context) -> Iterator[Problem]:
    """A column has no description, and policy requires `descriptions`.

    Fields inside a column need none.
    """
    is_asked = "descriptions" in change.policy.require and len(change.column) == 1
    if is_asked and not (change.definition.description or "").strip():
        yield Problem(f"{change.subject} has no description", "say what the column holds")
