"""Committed exceptions. A waived finding stays in the report."""

from collections.abc import Iterator, Sequence
from datetime import date

from dbt_contracts_gen.compare.changes import WaiverUnused
from dbt_contracts_gen.model.finding import Finding, Severity, Waiver
from dbt_contracts_gen.model.records import replace


def waived(finding: Finding, waivers: Sequence[Waiver], today: date) -> Finding:
    if not waivers or finding.severity is Severity.INFO:
        return finding
    fingerprint = finding.fingerprint
    valid = (w for w in waivers if w.fingerprint == fingerprint and today <= w.expires)
    waiver = next(valid, None)
    return replace(finding, severity=Severity.INFO, waiver=waiver) if waiver else finding


def unused_waivers(
    findings: Sequence[Finding], waivers: Sequence[Waiver]
) -> Iterator[WaiverUnused]:
    used = {finding.waiver for finding in findings}
    present = {finding.fingerprint for finding in findings} if waivers else set()
    for waiver in waivers:
        if waiver not in used:
            matches = waiver.fingerprint in present
            yield WaiverUnused(model=None, at=waiver.location, waiver=waiver, matches=matches)
