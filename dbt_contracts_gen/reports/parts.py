"""What every format says about a finding."""

import posixpath

from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.report import Report


def labelled_lines(finding: Finding) -> list[tuple[str, str]]:
    """The lines that follow the message."""
    lines = list(finding.details)
    if waiver := finding.waiver:
        lines.append(("waived", f"by {waiver.author} until {waiver.expires}: {waiver.reason}"))
    elif finding.help:
        lines.append(("help", finding.help))
    if finding.waivable and finding.severity is Severity.ERROR:
        lines.append(("to accept it", f'`dcg waive {finding.fingerprint} --reason "..."`'))
    return lines


def full_text(finding: Finding) -> list[str]:
    return [
        finding.message,
        *(f"{label}: {text}" for label, text in labelled_lines(finding)),
    ]


def repository_path(report: Report, finding: Finding) -> str:
    """CI systems want a file for everything, and name it from the repository's root."""
    file = finding.location.file if finding.location else "dbt_project.yml"
    return posixpath.normpath(posixpath.join(report.prefix, file))


def line_of(finding: Finding) -> int:
    return (finding.location and finding.location.line) or 1
