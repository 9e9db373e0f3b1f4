from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import ModelReviewed
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("model-undescribed", on=ModelReviewed)
def model_undescribed(change: ModelReviewed, context: Context) -> Iterator[Problem]:
    """A model has no description, and policy requires `descriptions`.

    Readers have to guess what one row stands for.
    """
    if "descriptions" in change.policy.require and not (change.model.description or "").strip():
        yield Problem(f"{change.subject} has no description", "say what one row stands for")
