from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import ColumnReviewed
from dbt_contracts_gen.model.column_names import looks_like_money
from dbt_contracts_gen.model.types import Kind
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("money-as-float", on=ColumnReviewed)
def money_as_float(change: ColumnReviewed, context: Context) -> Iterator[Problem]:
    """A column that holds money is a float, and policy requires `exact-money`.

    Sums of floats drift, and differ from run to run. Money is recognised by the column's name or
    `unit`; `money_columns` adds patterns.
    """
    column, policy = change.definition, change.policy
    if "exact-money" not in policy.require or not column.type:
        return
    names = (column.name, column.keys.unit or "")
    is_money = any(looks_like_money(name, policy.money_columns) for name in names if name)
    if is_money and column.type.kind is Kind.FLOAT:
        yield Problem(
            f"{change.subject} holds money as a {column.type}",
            "use a decimal, or whole cents; in a live model, do it with `dcg migrate`",
        )
