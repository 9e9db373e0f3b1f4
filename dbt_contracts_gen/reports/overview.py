"""A long report on one screen: a line for each cause, and the first in full where there is room."""

from collections import Counter
from collections.abc import Callable, Sequence

from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.policy.causes import groups_by_cause

SCREEN = 40
Group = Sequence[Finding]  # the findings of one cause


def level_of(finding: Finding) -> str:
    return "waived" if finding.waiver else finding.severity.value


def gravest_first(findings: Sequence[Finding]) -> list[list[Finding]]:
    return sorted(
        groups_by_cause(findings), key=lambda group: list(Severity).index(group[0].severity)
    )


def headline(group: Group) -> str:
    return group[0].message + (f" (and {len(group) - 1} more)" if group[1:] else "")


def overview(groups: Sequence[Group], room: int, line: Callable[[Group], str]) -> list[str]:
    """At most `room` lines. The last counts what has found no room."""
    if len(groups) <= room:
        return list(map(line, groups))
    shown = max(room - 1, 0)
    rest = Counter(f"{level_of(f)}[{f.rule}]" for group in groups[shown:] for f in group)
    counts = ", ".join(f"{count} {kind}" for kind, count in rest.items())
    return [*map(line, groups[:shown]), f"Not shown: {counts}."]
