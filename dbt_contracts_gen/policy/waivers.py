"""Committed exceptions. A waived finding stays in the report."""

from collections.abc import Iterator, Sequence
from datetime import date

from dbt_contracts_gen.compare.changes import WaiverUnused
from dbt_contracts_gen.model.finding import Finding, Severity, Waiver
from dbt_contracts_gen.model.records import replace


def in_force(waivers: Sequence[Waiver], today: date, longest: int | None) -> list[Waiver]:
    days = ((waiver, (waiver.expires - today).days) for waiver in waivers)
    return [waiver for waiver, left in days if 0 <= left <= (longest or left)]


def waived(finding: Finding, waivers: Sequence[Waiver]) -> Finding:
    if not waivers or finding.severity is Severity.INFO:
        return finding
    fingerprint = finding.fingerprint
    valid = (w for w in waivers if w.is_for(fingerprint))
    waiver = next(valid, None)
    return replace(finding, severity=Severity.INFO, waiver=waiver) if waiver else finding


def unused_waivers(
    findings: Sequence[Finding], waivers: Sequence[Waiver], longest: int | None
) -> Iterator[WaiverUnused]:
    used = {finding.waiver for finding in findings}
    present = {finding.fingerprint for finding in findings} if waivers else set()
    for waiver in waivers:
        if waiver not in used:
            matches = not present.isdisjoint((waiver.fingerprint, *waiver.covers))
            yield WaiverUnused(
                model=None, at=waiver.location, waiver=waiver, matches=matches, longest=longest
            )
