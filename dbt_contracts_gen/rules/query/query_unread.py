from collections.abc import Iterator

from dbt_contracts_gen.compare.queries import QueryUnread
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule(
    "query-unread",
    on=QueryUnread,
    severity=Severity.WARNING,
    reaches="rows",
    may_be=("changed-rows", "changed-values"),
)
def query_unread(change: QueryUnread, context: Context) -> Iterator[Problem]:
    """An edit reaches a model through code that could not be read, so any row may differ.

    That code may be a Python model, Jinja that only dbt can render, or SQL that does not parse.
    It may also be a branch of the Jinja that the project's variables do not lead into.
    """
    through = "it" if change.unread == change.label else f"{change.unread}, upstream,"
    fix = next((fix for word, fix in _WAYS_OUT if word in change.reason), _COMPARE)
    message = f"{change.subject} may have changed, and {through} could not be read: {change.reason}"
    yield Problem(message, fix, (change.unread, change.edits))


_COMPARE = "build both branches and compare their rows"
_WAYS_OUT = (
    ("other variables", f"pass the variables that lead there with --vars, or {_COMPARE}"),
    ("its Jinja", f"run `dbt compile` on both branches and pass the two manifests, or {_COMPARE}"),
    ("`*`", "list the columns in the query, or declare those of the table in its YAML"),
    ("longer than", f"split it into smaller models, or {_COMPARE}"),
)
