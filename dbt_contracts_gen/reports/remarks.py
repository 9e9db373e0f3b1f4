"""Warnings on the way to a result: short, and fewer when there are many of a kind."""

from collections import Counter
from collections.abc import Iterable

from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.reports.escaping import one_line
from dbt_contracts_gen.rules import rule_of
from dbt_contracts_gen.system.files import FileTree
from dbt_contracts_gen.yamlio.positions import Locator

MANY = 12
SHOWN_OF_A_KIND = 3


def remarks_text(findings: Iterable[Finding], tree: FileTree, *, condense: bool = True) -> str:
    everything = list(dict.fromkeys(findings))
    seen: Counter[str] = Counter()
    left_out: Counter[str] = Counter()
    locator, lines = Locator(tree), []
    for finding in everything:
        seen[finding.rule] += 1
        is_surplus = len(everything) > MANY and seen[finding.rule] > SHOWN_OF_A_KIND
        if condense and is_surplus and not rule_of(finding).quotes_lost_text:
            left_out[finding.rule] += 1
            continue
        place = f"{locator.locate(finding.location)}: " if finding.location else ""
        level = "note" if finding.severity is Severity.INFO else "warning"
        lines += [f"{place}{level}[{finding.rule}]: {finding.message}", f"  help: {finding.help}"]
    if left_out:
        counts = ", ".join(f"{count} {rule}" for rule, count in left_out.most_common())
        lines.append(
            f"further warnings of the same kinds: {counts}; `dcg generate --verbose` shows all"
        )
    return "".join(f"{one_line(line)}\n" for line in lines)
