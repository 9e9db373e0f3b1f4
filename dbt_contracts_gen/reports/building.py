"""Findings to a report: in order, with the lines that they point at."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.model.semver import version_order
from dbt_contracts_gen.system.files import Folder, read_text
from dbt_contracts_gen.yamlio.positions import Locator


def build_report(
    command: str,
    findings: Iterable[Finding],
    tree: Folder,
    *,
    notes: Iterable[str] = (),
    only_inside: bool = False,
) -> Report:
    """`only_inside` quotes no file outside the repository: a manifest may name any."""
    found = _with_lines(findings, tree, only_inside)
    top = tree.repository or tree.root
    prefix = f"{tree.root.relative_to(top).as_posix()}/".removeprefix("./")
    return Report(command, tuple(sorted(found, key=_order)), tuple(notes), prefix=prefix)


def _order(finding: Finding) -> tuple[Any, ...]:
    at = finding.location or Location("")
    rank = list(Severity).index(finding.severity)
    subject = finding.model or "", version_order(finding.version), finding.column or ""
    is_general = bool(finding.facts) and not finding.model  # such as the bump that a break needs
    return rank, is_general, at.file, at.line or 0, subject, finding.rule, finding.message


def _with_lines(findings: Iterable[Finding], tree: Folder, only_inside: bool) -> Iterable[Finding]:
    locator = Locator(tree)

    @cache
    def lines_of(file: str) -> list[str]:
        try:
            return (read_text(tree, file) or "").split("\n")
        except DcgError:
            return []

    for finding in findings:
        if not finding.location or (only_inside and not tree.holds(finding.location.file)):
            yield finding
            continue
        at = _locate(locator, finding.location)
        lines = lines_of(at.file) if at.line else []
        excerpt = lines[at.line - 1].rstrip() if at.line and at.line <= len(lines) else None
        yield replace(finding, location=at, excerpt=excerpt)


def _locate(locator: Locator, at: Location) -> Location:
    """In dbt YAML a version's column or setting may stand under the version, or under the model."""
    found = locator.locate(at)
    if at.path[2:3] != ("versions",) or len(at.path) < 6:
        return found
    for path in (at.path, at.path[:2] + at.path[4:]):
        place, parent = (locator.locate(Location(at.file, steps)) for steps in (path, path[:-1]))
        if (place.line, place.column) != (parent.line, parent.column):
            return place
    return found
