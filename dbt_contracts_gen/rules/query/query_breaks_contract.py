from collections.abc import Iterator

from dbt_contracts_gen.compare.queries import QueryBroken
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule
from dbt_contracts_gen.sql.answers import UNLISTED


@rule("query-breaks-contract", on=QueryBroken, bump=Bump.MAJOR)
def query_breaks_contract(change: QueryBroken, context: Context) -> Iterator[Problem]:
    """A model's query no longer gives the columns and types of its contract, or cannot run.

    dbt would refuse to build the model, and its readers would be left with old rows. The edit may
    be in the model, in a model upstream, or in a macro. A fault that the base branch has too is not
    reported. If only the contract was edited, and the query has yet to follow, this is a warning.
    """
    how = "breaks its contract" if change.column else "would not build"
    fix = keep_or_migrate("correct the query", change) if change.causes else "edit the query too"
    if change.causes and change.problem == UNLISTED:
        fix = f"add it to the contract with `dcg sync {change.name}`"
    elif elsewhere := next((c.model for c in change.causes if c.model != change.label), None):
        fix = f"correct {elsewhere}, or have {change.label} give its columns as before"
    elif not change.column:
        fix = "correct the query"
    yield Problem(
        f"{change.subject} {how}: {change.problem}", fix, (change.problem,), change.details
    )
