from collections.abc import Iterator

from dbt_contracts_gen.compare.guard_changes import TargetUnknown
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import Context, Problem, rule


@rule("production-target-unknown", on=TargetUnknown, severity=Severity.WARNING)
def production_target_unknown(change: TargetUnknown, context: Context) -> Iterator[Problem]:
    """An edited file depends on the dbt target, and no production target is known.

    The check saw what the file does for another target, so a break that happens only in production
    would pass. Production is the profile's target called `prod`, `production` or `prd`, unless
    `check.target` or `--target` names another.
    """
    yield Problem(
        f"{change.file} depends on the target, and was checked only for {change.parsed}",
        "set `check.target` in dcg.yml to the name of your production target",
        facts=(change.file,),
    )
