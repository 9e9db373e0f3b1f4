from collections.abc import Iterator

from dbt_contracts_gen.compare.queries import RowsDiffer
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule(
    "rows-changed",
    on=RowsDiffer,
    severity=Severity.WARNING,
    reaches="rows",
    sign_off="changed-rows",
)
def rows_changed(change: RowsDiffer, context: Context) -> Iterator[Problem]:
    """A model may have other rows, because a filter, a join, its grain or a limit has changed.

    No query fails, but counts and totals move. The edit may be in the model, in a model upstream,
    in a macro, a variable or a seed, or in config such as `unique_key`. The two queries could not
    be proved the same, which does not prove that they differ. `dcg check --examples` looks for rows
    on which they do.
    """
    fix = keep_or_migrate("tell its readers if that is meant", change)
    yield Problem(f"{change.subject} may have other rows", fix, (change.edits,), change.details)
