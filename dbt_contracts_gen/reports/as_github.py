"""GitHub Actions annotations."""

from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.reports.escaping import one_line
from dbt_contracts_gen.reports.parts import by_cause, full_text, line_of, repository_path

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}


def render(report: Report) -> str:
    lines = [_annotation(report, finding) for finding in by_cause(report.findings)]
    lines += [*map(one_line, report.notes), f"{report.verdict}: {report.tally}"]
    return "\n".join(lines) + "\n"


def _annotation(report: Report, finding: Finding) -> str:
    properties = f"title={_property(finding.rule)}"
    if finding.location:
        file = _property(repository_path(report, finding))
        properties = f"file={file},line={line_of(finding)},{properties}"
    message = "%0A".join(map(_data, full_text(finding)))
    return f"::{_COMMANDS[finding.severity]} {properties}::{message}"


def _data(text: str) -> str:
    return one_line(text).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
