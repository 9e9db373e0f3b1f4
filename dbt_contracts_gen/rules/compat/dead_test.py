from collections.abc import Iterator

from dbt_contracts_gen.compare.guard_changes import TestHidden
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("dead-test", on=TestHidden, severity=Severity.WARNING)
def dead_test(change: TestHidden, context: Context) -> Iterator[Problem]:
    """A test was added to a versioned model, and dbt runs it for no version.

    In dbt, a version's own `columns` and `data_tests` replace those of the model. For a model with
    a data contract, `dcg generate` copies your tests to each version.
    """
    yield Problem(
        f"the test {change.test} on {change.subject} never runs, because each version hides it",
        "run `dcg generate`, or write the test under each version",
        facts=(change.test,),
    )
