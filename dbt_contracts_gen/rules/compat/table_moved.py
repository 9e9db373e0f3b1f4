from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import Fact, FactChanged
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, keep_or_migrate, rule


@rule("table-moved", on=FactChanged, bump=Bump.MAJOR, needs_dbt=True)
def table_moved(change: FactChanged, context: Context) -> Iterator[Problem]:
    """A model's table has a new name, schema or database, or a public model a new project.

    Queries on the old address fail, or read a table that is no longer refreshed. A model's first
    version gets a `_v1` suffix unless an `alias` keeps the name. What differs only because two
    manifests come from two targets is no change.
    """
    if change.fact is Fact.TABLE:
        fix = f"keep the name with `alias: {change.before}`, and take any other out of its SQL"
        yield Problem(str(change), fix, change.facts)
    elif change.fact in (Fact.SCHEMA, Fact.DATABASE, Fact.PROJECT):
        yield Problem(
            str(change), keep_or_migrate(f"keep the {change.fact.value}", change), change.facts
        )
    elif change.fact is Fact.POINTER and change.after == "off":
        yield Problem(
            f"the view {change.name}, which points at the latest version, is no longer built",
            "keep `latest_version_pointer` enabled",
            change.facts,
        )
