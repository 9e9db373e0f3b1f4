"""The closing count of what has teeth, and the list of what does not."""

from collections.abc import Sequence

from dbt_contracts_gen.generation.lowered import Enforcement
from dbt_contracts_gen.model.versions import ModelVersion
from dbt_contracts_gen.model.wording import counted, describe


def summary(enforcements: Sequence[Enforcement]) -> str:
    gaps = [enforcement for enforcement in enforcements if enforcement.gap]
    kept = len(enforcements) - len(gaps)
    constraints = sum(enforcement.constraint for enforcement in enforcements)
    lines = [
        f"{kept} of {counted(len(enforcements), 'promise')} enforced"
        f" ({constraints} by constraints, {kept - constraints} by tests)."
    ]
    if gaps:
        lines.append("Not enforced:")
    for gap in gaps:
        label = ModelVersion(gap.model, gap.version)
        lines.append(f"  {label}: {describe(gap.promise.guarantee)} ({gap.gap})")
    return "\n".join(lines)
