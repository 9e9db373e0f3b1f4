from collections.abc import Iterator

from dbt_contracts_gen.compare.queries import ValuesDiffer
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule(
    "values-changed",
    on=ValuesDiffer,
    severity=Severity.WARNING,
    reaches="column",
    sign_off="changed-values",
)
def values_changed(change: ValuesDiffer, context: Context) -> Iterator[Problem]:
    """A contracted column is computed in another way.

    Its name and type stay, so nothing fails, and a reader sums cents where it had dollars. The edit
    may be in the model, in a model upstream, or in a macro, a variable or a seed. The two formulas
    could not be proved the same, which does not prove that they differ. `dcg check --examples`
    looks for rows on which they do.
    """
    fix = keep_or_migrate("tell its readers if that is meant", change)
    yield Problem(f"{change.subject} is computed differently", fix, (change.edits,), change.details)
