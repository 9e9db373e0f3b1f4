"""For a terminal."""

from collections.abc import Iterator

from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.reports.escaping import one_line
from dbt_contracts_gen.reports.overview import (
    SCREEN,
    Group,
    gravest_first,
    headline,
    level_of,
    overview,
)
from dbt_contracts_gen.reports.parts import by_cause, full_text

_EXCERPT_WIDTH = 160
_MOST_KEPT_FOR_OTHERS = 10
_IN_FULL = "`dcg check --verbose` shows every finding in full."


def render(report: Report) -> str:
    text = _page(report, list(map(_block, by_cause(report.findings))))
    return _on_one_screen(report) if report.is_brief and text.count("\n") > SCREEN else text


def _page(report: Report, findings: list[str]) -> str:
    closing = "\n".join([*map(one_line, report.notes), f"{report.verdict}: {report.tally}"])
    return "\n\n".join([*(section.text for section in report.sections), *findings, closing]) + "\n"


def _on_one_screen(report: Report) -> str:
    """The gravest come in full, for as long as that leaves some lines for the others."""
    groups, blocks = gravest_first(report.findings), list[str]()
    room = SCREEN - _page(report, [_IN_FULL]).count("\n")
    while groups:
        block = _block(by_cause(groups[0])[0])
        left = room - block.count("\n") - 2
        if left < min(len(groups) - 1, _MOST_KEPT_FOR_OTHERS):
            break
        blocks, groups, room = [*blocks, block], groups[1:], left
    return _page(report, [*blocks, "\n".join([*overview(groups, room, _line), _IN_FULL])])


def _line(group: Group) -> str:
    return one_line(f"{_heading(group[0])} {headline(group)}")


def _heading(finding: Finding) -> str:
    at = finding.location
    return f"{f'{at}: ' if at else ''}{level_of(finding)}[{finding.rule}]"


def _block(finding: Finding) -> str:
    return "\n".join(map(one_line, _lines(finding)))


def _lines(finding: Finding) -> Iterator[str]:
    at = finding.location
    yield _heading(finding)
    message, *rest = full_text(finding)
    yield f"  {message}"
    if at and finding.excerpt and finding.severity is not Severity.INFO:
        yield f"  {at.line:>4} | {finding.excerpt[:_EXCERPT_WIDTH]}"
    yield from (f"  {line}" for line in rest)
