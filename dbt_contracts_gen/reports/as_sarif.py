"""SARIF 2.1.0, for code scanning."""

import json
import re
from typing import Any
from urllib.parse import quote

from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.reports.escaping import one_line
from dbt_contracts_gen.reports.parts import full_text, line_of, repository_path
from dbt_contracts_gen.rules import all_rules
from dbt_contracts_gen.version import __version__

_LONGEST_DESCRIPTION = 1000
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}


def render(report: Report) -> str:
    rule_ids = sorted({finding.rule for finding in report.findings})
    driver = {"name": "dbt-contracts-gen", "version": __version__, "rules": [*map(_rule, rule_ids)]}
    run = {"tool": {"driver": driver}, "results": [_result(report, f) for f in report.findings]}
    document = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }
    return json.dumps(document, indent=2) + "\n"


def _rule(rule_id: str) -> dict[str, Any]:
    rule = all_rules().get(rule_id)
    doc = rule.doc.strip() if rule else f"The rule {rule_id} of a policy plugin."
    return {
        "id": rule_id,
        "shortDescription": {"text": _braced(doc.partition("\n")[0])},
        "fullDescription": {"text": _braced(" ".join(doc.split())[:_LONGEST_DESCRIPTION])},
        "help": {"text": _braced(doc)},
    }


def _braced(text: str) -> str:
    """In SARIF, `{0}` is a placeholder."""
    return text.replace("{", "{{").replace("}", "}}")


def _result(report: Report, finding: Finding) -> dict[str, Any]:
    place = {
        "artifactLocation": {"uri": quote(repository_path(report, finding), errors="replace")},
        "region": {"startLine": line_of(finding)},
    }
    # In a SARIF message, square brackets make a link.
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", "\n".join(map(one_line, full_text(finding))))
    result = {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.severity],
        "message": {"text": _braced(text)},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"dcg/v1": finding.fingerprint},
    }
    if finding.waiver:
        reason = one_line(finding.waiver.reason)
        result["suppressions"] = [{"kind": "external", "justification": reason}]
    return result
