"""For a pull request comment or a job summary: the verdict first, and never too long to post."""

from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.reports.escaping import markdown_code, markdown_text
from dbt_contracts_gen.reports.overview import (
    SCREEN,
    Group,
    gravest_first,
    headline,
    level_of,
    overview,
)
from dbt_contracts_gen.reports.parts import by_cause, labelled_lines, line_of, repository_path

# GitHub takes 65,536 characters. The rest is for headings and the closing lines.
_BUDGET = 60_000
_LONGEST_TEXT = 600
_OVERVIEW = 12
_HEADINGS = {Severity.ERROR: "Errors", Severity.WARNING: "Warnings", Severity.INFO: "Notes"}


def render(report: Report) -> str:
    verdict = "Blocked" if report.blocks else "Passed"
    parts = [f"## {verdict} by `dcg {report.command}`: {report.tally}"]
    notes = [f"<sub>{_text(note)}</sub>" for note in report.notes[:10]]
    first_screen = _first_screen(report) if report.is_brief else []
    room = _BUDGET - sum(map(_size, (*notes, *first_screen)))
    for section in report.sections:
        if _size(section.markdown) <= room // 2:
            parts.append(section.markdown)
            room -= _size(section.markdown)
    left_out = 0
    for heading in ("Errors", "Warnings", "Waived", "Notes"):
        items = []
        for finding in by_cause(f for f in report.findings if _heading(f) == heading):
            item = "" if left_out else _item(report, finding)
            if left_out or _size(item) > room:
                left_out += 1
            else:
                items.append(item)
                room -= _size(item)
        if items:
            parts.append(_group(heading, items))
    if left_out:
        parts.append(f"Not shown: {counted(left_out, 'finding')}. `dcg {report.command}` has all.")
    text = "\n\n".join(parts + notes) + "\n"
    if not first_screen or text.count("\n") <= SCREEN:
        return text
    in_full = ["<details><summary>Every finding in full</summary>", *parts[1:], "</details>"]
    return "\n\n".join([parts[0], *first_screen, *in_full, *notes]) + "\n"


def _first_screen(report: Report) -> list[str]:
    lines = overview(gravest_first(report.findings), _OVERVIEW, _line)
    counts = (
        f"**{_text(line)}**"
        for section in report.sections
        for line in section.text.splitlines()[:2]
    )
    listed = (line if line.startswith("- ") else f"- {_text(line)}" for line in lines)
    return [*counts, "\n".join(listed)]


def _line(group: Group) -> str:
    return f"- {level_of(group[0])} {markdown_code(group[0].rule)} {_text(headline(group))}"


def _heading(finding: Finding) -> str:
    return "Waived" if finding.waiver else _HEADINGS[finding.severity]


def _group(heading: str, items: list[str]) -> str:
    body = "\n".join(items)
    if heading == "Notes":
        return f"<details><summary>{heading}</summary>\n\n{body}\n\n</details>"
    return f"### {heading}\n\n{body}"


def _item(report: Report, finding: Finding) -> str:
    lines = [f"- {markdown_code(finding.rule)} {_text(finding.message)}"]
    if finding.location:
        place = f"{repository_path(report, finding)}:{line_of(finding)}"
        lines.append(f"  - at: {markdown_code(place)}")
    lines += (f"  - {label}: {_text(text)}" for label, text in labelled_lines(finding))
    return "\n".join(lines)


def _text(text: str) -> str:
    """Messages put commands between backticks. Whatever stands there is inert as code."""
    if len(text) > _LONGEST_TEXT:
        text = f"{text[:_LONGEST_TEXT]} ..."
    pieces = text.split("`")
    if len(pieces) % 2 == 0 or not all(piece.strip() for piece in pieces[1:-1]):
        return markdown_text(text)
    return "".join(
        markdown_code(piece) if index % 2 else markdown_text(piece)
        for index, piece in enumerate(pieces)
    )


def _size(text: str) -> int:
    return len(text.encode(errors="replace")) + 2
