"""What every format says about a finding."""

import posixpath
from collections.abc import Iterable
from itertools import islice

from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.policy.causes import OneModel, fingerprint_of, groups_by_cause

_OF_READERS = ("affects", "may affect", "repaired", "unaffected")
_MOST_SUBJECTS, _MOST_READERS = 12, 8


def labelled_lines(finding: Finding) -> list[tuple[str, str]]:
    """The lines that follow the message."""
    lines = list(finding.details)
    if waiver := finding.waiver:
        lines.append(("waived", f"by {waiver.author} until {waiver.expires}: {waiver.reason}"))
    elif finding.help:
        lines.append(("help", finding.help))
    if finding.waivable and finding.severity is Severity.ERROR:
        lines.append(_how_to_waive(finding.fingerprint, finding.options))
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


def by_cause(findings: Iterable[Finding]) -> list[Finding]:
    """For people: one edit that reaches many columns is told once."""
    return [_as_one(group) if group[1:] else group[0] for group in groups_by_cause(findings)]


def _as_one(group: list[Finding]) -> Finding:
    first = max(group, key=lambda finding: any(label == "example" for label, _ in finding.details))
    others = list(dict.fromkeys(f.subject for f in group if f.subject != first.subject))
    details = [detail for detail in first.details if detail[0] not in _OF_READERS]
    if isinstance(first.cause, OneModel):
        rest = [finding.message for finding in group if finding is not first]
        details[:0] = (("and", message) for message in rest[:_MOST_SUBJECTS])
        details += [("and", f"{len(rest) - _MOST_SUBJECTS} more")] * (len(rest) > _MOST_SUBJECTS)
    elif others:
        more = f", and {len(others) - _MOST_SUBJECTS} more" * (len(others) > _MOST_SUBJECTS)
        details.append(("also reaches", ", ".join(others[:_MOST_SUBJECTS]) + more))
    readers: dict[str, tuple[str, str]] = {}
    for label in _OF_READERS[:2]:
        for text in (text for f in group for own, text in f.details if own == label):
            readers.setdefault(text.partition(": ")[0] if ": " in text else "", (label, text))
    is_cut = readers.pop("", None) or len(readers) > _MOST_READERS
    details += list(readers.values())[:_MOST_READERS]
    details += [("may affect", "more, which `dcg impact` names")] * bool(is_cut)
    details += islice(dict.fromkeys(d for f in group for d in f.details if d[0] == "repaired"), 1)
    said = {*details, *first.details}
    extra = (
        d for f in group for d in f.details if d[0] in ("breaks", "waiting for") and d not in said
    )
    details += dict.fromkeys(extra)
    if first.waivable and first.severity is Severity.ERROR:
        details.append(_how_to_waive(fingerprint_of(group), first.options))
    is_for_each = isinstance(first.cause, str) and "`dcg migrate" in first.help
    help_ = f"{first.help}, and so for each of the others" if is_for_each else first.help
    return replace(first, details=tuple(details), help=help_, waivable=False)


def _how_to_waive(fingerprint: str, options: str) -> tuple[str, str]:
    return "to accept it", f'`dcg waive {fingerprint} --reason "..."{options}`'
