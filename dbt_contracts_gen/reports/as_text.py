"""For a terminal."""

from collections.abc import Iterator

from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.reports.escaping import one_line
from dbt_contracts_gen.reports.parts import by_cause, full_text

_EXCERPT_WIDTH = 160


def render(report: Report) -> str:
    blocks = [section.text for section in report.sections]
    blocks += ("\n".join(map(one_line, _lines(finding))) for finding in by_cause(report.findings))
    blocks.append("\n".join([*map(one_line, report.notes), f"{report.verdict}: {report.tally}"]))
    return "\n\n".join(blocks) + "\n"


def _lines(finding: Finding) -> Iterator[str]:
    at = finding.location
    level = "waived" if finding.waiver else finding.severity.value
    yield f"{f'{at}: ' if at else ''}{level}[{finding.rule}]"
    message, *rest = full_text(finding)
    yield f"  {message}"
    if at and finding.excerpt and finding.severity is not Severity.INFO:
        yield f"  {at.line:>4} | {finding.excerpt[:_EXCERPT_WIDTH]}"
    yield from (f"  {line}" for line in rest)
