from collections.abc import Iterator

from dbt_contracts_gen.compare.queries import UnionCrossed
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("union-columns-crossed", on=UnionCrossed, severity=Severity.WARNING)
def union_columns_crossed(change: UnionCrossed, context: Context) -> Iterator[Problem]:
    """The branches of a union name the same columns in different orders.

    A union lines its columns up by position, so their values end up under each other's names. It
    is reported when an edit brings it into a guarded model, or into a model that feeds one. An
    edit that puts the order right and moves no value, as between two nulls, gets a note.
    """
    first, other = (", ".join(names) for names in (change.first, change.other))
    if change.is_mended:
        message = f"a union in {change.subject} no longer puts {other} under the names {first}"
        yield Problem(
            f"{message}; their values are equal, so no row changes", "", (first, other, "mended")
        )
        return
    yield Problem(
        f"a union in {change.subject} puts {other} under the names {first}",
        "list the columns in the same order in every branch; if this is meant, alias them",
        (first, other),
    )
