from collections.abc import Iterator

from dbt_contracts_gen.compare.claims import claims_of
from dbt_contracts_gen.compare.governance import ModelReviewed
from dbt_contracts_gen.model.promises import NotNull, Unique
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("key-missing", on=ModelReviewed)
def key_missing(change: ModelReviewed, context: Context) -> Iterator[Problem]:
    """A model has no key, and policy requires `key`.

    Readers cannot tell whether a join multiplies their rows. Columns that are unique and required
    count as a key.
    """
    if "key" not in change.policy.require:
        return
    kept = [claim.guarantee for claim in claims_of(change.model, None) if not claim.caveats]
    filled = {guarantee.column for guarantee in kept if isinstance(guarantee, NotNull)}
    if not any(isinstance(g, Unique) and filled.issuperset(g.columns) for g in kept):
        yield Problem(
            f"{change.subject} has no key",
            "mark the columns that identify a row `primaryKey: true`",
        )
