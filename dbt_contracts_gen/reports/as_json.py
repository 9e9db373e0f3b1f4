"""For programs. Keys may be added, and never removed."""

from typing import Any

from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.reports.json_text import json_document


def render(report: Report) -> str:
    document = {
        "verdict": report.verdict,
        "findings": [_finding(finding) for finding in report.findings],
        "notes": report.notes,
        **report.extra,
    }
    return json_document(document)


def _finding(finding: Finding) -> dict[str, Any]:
    at, waiver = finding.location, finding.waiver
    return {
        "rule": finding.rule,
        "severity": finding.severity.value,
        "model": finding.model,
        "version": finding.version,
        "column": finding.column,
        "message": finding.message,
        "help": finding.help,
        "file": at and at.file,
        "line": at and at.line,
        "fingerprint": finding.fingerprint,
        "bump": str(finding.bump),
        "details": [{"label": label, "text": text} for label, text in finding.details],
        "waiver": waiver
        and {"reason": waiver.reason, "author": waiver.author, "expires": str(waiver.expires)},
    }
