"""For programs. Keys may be added, and never removed."""

import json
from typing import Any

from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.report import Report


def render(report: Report) -> str:
    document = {
        "format": 1,
        "verdict": report.verdict,
        "findings": [_finding(finding) for finding in report.findings],
        "notes": report.notes,
        **report.extra,
    }
    # `##[` anywhere in a line of a GitHub log starts a command, and it occurs only in strings.
    return json.dumps(document, indent=2).replace("##[", r"##\u005b") + "\n"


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
