"""JUnit XML: one test case a finding, failed if it blocks."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.reports.escaping import one_line
from dbt_contracts_gen.reports.parts import full_text, line_of, repository_path


def render(report: Report) -> str:
    name = f"dcg {report.command}"
    failures = sum(finding.severity is Severity.ERROR for finding in report.findings)
    counts = {"tests": str(len(report.findings) or 1), "failures": str(failures), "errors": "0"}
    suites = Element("testsuites", counts, name=name)
    suite = SubElement(suites, "testsuite", counts, name=name, skipped="0", time="0")
    for finding in report.findings:
        title = one_line(f"{finding.rule} {finding.fingerprint}")
        owner = one_line(finding.subject) or name
        case = SubElement(suite, "testcase", name=title, classname=owner, time="0")
        if finding.severity is Severity.ERROR:
            body = SubElement(case, "failure", message=one_line(finding.message), type=finding.rule)
        else:
            body = SubElement(case, "system-out")
        place = f"{repository_path(report, finding)}:{line_of(finding)}: {finding.severity.value}"
        body.text = "\n".join(map(one_line, [place, *full_text(finding)]))
    if not report.findings:
        # Some CI systems fail a report that holds no test.
        SubElement(suite, "testcase", name="no findings", classname=name, time="0")
    SubElement(suite, "system-out").text = "\n".join(map(one_line, report.notes))
    indent(suites)
    document = tostring(suites, encoding="us-ascii").decode()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'
