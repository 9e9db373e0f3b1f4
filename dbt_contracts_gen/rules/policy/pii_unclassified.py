from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import ColumnReviewed
from dbt_contracts_gen.model.column_names import looks_personal
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("pii-unclassified", on=ColumnReviewed)
def pii_unclassified(change: ColumnReviewed, context: Context) -> Iterator[Problem]:
    """A column looks like PII and is not marked, and policy requires `pii-classification`.

    Masking and access rules go by the mark. Personal data is recognised by the column's name;
    `pii_columns` adds patterns. A column marked as PII needs a classification too.
    """
    column, policy = change.definition, change.policy
    if "pii-classification" not in policy.require or column.classification:
        return
    if column.pii:
        yield Problem(
            f"{change.subject} is PII and has no classification", "add a `classification`"
        )
    elif column.pii is None and looks_personal(column.name, policy.pii_columns):
        yield Problem(
            f"{change.subject} looks like personal data and has no classification",
            "add a `classification`, or `pii: false` if it is not personal data",
        )
