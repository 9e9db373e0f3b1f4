from collections.abc import Iterator
from datetime import timedelta

from dbt_contracts_gen.compare.topic_changes import DefaultFillsOldRecords
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule

WINDOW = timedelta(days=90)


@rule("topic-field-replaced", on=DefaultFillsOldRecords, bump=Bump.MAJOR)
def topic_field_replaced(change: DefaultFillsOldRecords, context: Context) -> Iterator[Problem]:
    """A topic's field was replaced by one with a default, so old records read as that default.

    Replace `total` by `total_cents` with a default of 0, and a registry accepts it, nothing fails,
    and every old order is worth 0. Write both fields for 90 days, with null as the new one's
    default, and drop the old one once its deprecation date has come.
    """
    if change.replaces:
        old, new = change.replaces[-1], change.column[-1]
        until = max(context.today + WINDOW, context.earliest_removal(change.name))
        keys = f'"dbt": {{"deprecation_date": "{until}", "replaced_by": "{new}"}}'
        yield Problem(
            f"{change.subject} replaces {old}, so old records read {new} as {change.default}",
            f"write both fields for {(until - context.today).days} days: keep {old} with {keys},"
            f" and make {new} nullable with a default of null",
            facts=(old, change.default),
        )
