from collections.abc import Iterator

from dbt_contracts_gen.compare.changes import ModelRemoved
from dbt_contracts_gen.model.semver import Bump
from dbt_contracts_gen.rules import Context, Problem, rule

_RECAST = "replaced by a table of that name in another source, or of another kind"


@rule("model-removed", on=ModelRemoved, bump=Bump.MAJOR, sign_off="early-retirement")
def model_removed(change: ModelRemoved, context: Context) -> Iterator[Problem]:
    """A guarded model was deleted, renamed, disabled or made ephemeral.

    Its table is no longer built, so queries fail or read stale rows. Give it a `deprecation_date`,
    merge that, and remove it once the date has come. To rename it, add the new model beside the
    old.
    """
    if not change.whole or context.has_come(change.deprecation_date):
        return
    fate = f"renamed to {change.renamed_to}" if change.renamed_to else change.how.value
    from_dbt = change.model and change.model.package
    what = change.name if from_dbt else f"the contracted model {change.name}"
    day = change.deprecation_date
    yield Problem(
        f"{what} was {_RECAST if change.renamed_to == change.name else fate}",
        f"keep it until {day}"
        if day
        else "keep it, set a `deprecation_date`, and remove it once that date has come",
        facts=(fate,),
    )
