"""GitLab's code quality report."""

import json
from collections import Counter

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.reports.escaping import one_line
from dbt_contracts_gen.reports.parts import full_text, line_of, repository_path

_SEVERITIES = {Severity.ERROR: "blocker", Severity.WARNING: "minor", Severity.INFO: "info"}


def render(report: Report) -> str:
    seen = Counter[str]()

    def distinct(fingerprint: str) -> str:
        """GitLab shows only one finding for each."""
        seen[fingerprint] += 1
        return fingerprint if seen[fingerprint] == 1 else f"{fingerprint}-{seen[fingerprint]}"

    issues = [
        {
            "check_name": finding.rule,
            "description": one_line("; ".join(full_text(finding))),
            "fingerprint": distinct(finding.fingerprint),
            "severity": _SEVERITIES[finding.severity],
            "location": {
                "path": repository_path(report, finding),
                "lines": {"begin": line_of(finding)},
            },
        }
        for finding in report.findings
    ]
    return json.dumps(issues, indent=2) + "\n"
