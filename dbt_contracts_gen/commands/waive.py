"""`dcg waive`: write a committed exception for a finding, or remove those that are spent."""

from collections.abc import Sequence
from datetime import date, timedelta

from dbt_contracts_gen.commands.author import author_of
from dbt_contracts_gen.gate.pipeline import check
from dbt_contracts_gen.gate.request import CheckRequest
from dbt_contracts_gen.governance.waivers import read_waivers, waiver_file
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.policy.causes import fingerprint_of, groups_by_cause
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.reports.escaping import one_line
from dbt_contracts_gen.rules import rule_of
from dbt_contracts_gen.system.pending import FileChange

DEFAULT_DAYS = 30
_SHORTEST_FINGERPRINT = 6


def waive(
    request: CheckRequest,
    selectors: Sequence[str],
    reason: str,
    author: str | None,
    expires: date | None,
    *,
    dry_run: bool,
) -> tuple[FileChange, ...]:
    """A selector is the fingerprint of a finding or a cause, or a rule's id if it has one cause."""
    project = Project.open(request.project_dir, need_dbt=False)
    if not reason.strip():
        raise DcgError("a waiver needs a reason", 'pass --reason "why no reader is hurt"')
    if expires and expires < request.today:
        raise DcgError(f"{expires} has passed", "pass a later --expires")
    author = one_line(author_of(project, author))
    checked = check(request)
    longest = checked.max_waiver_days
    expires = expires or request.today + timedelta(min(DEFAULT_DAYS, longest or DEFAULT_DAYS))
    if longest and (expires - request.today).days > longest:
        cause = f"`check.max_waiver_days` lets a waiver last {counted(longest, 'day')}"
        raise DcgError(cause, f"pass an --expires up to {request.today + timedelta(longest)}")
    with project.editing(dry_run=dry_run) as pending:
        for group in (_selected(selector, checked.report.findings) for selector in selectors):
            shown = [replace(finding, message=one_line(finding.message)) for finding in group]
            pending.write(*waiver_file(shown, one_line(reason).strip(), author, expires))
    return pending.changes()


def prune(request: CheckRequest, *, dry_run: bool) -> tuple[FileChange, ...]:
    project = Project.open(request.project_dir, need_dbt=False)
    findings = check(replace(request, every_waiver=True)).report.findings
    stale = {f.facts[0] for f in findings if rule_of(f).about == "waiver"}
    with project.editing(dry_run=dry_run) as pending:
        for waiver in read_waivers(project.tree):
            if waiver.location and (waiver.fingerprint in stale or waiver.expires < request.today):
                pending.delete(waiver.location.file)
    return pending.changes()


def _selected(selector: str, findings: Sequence[Finding]) -> list[Finding]:
    open_ = [f for f in findings if f.waivable and (f.waiver or f.severity is not Severity.INFO)]
    is_prefix = len(selector) >= _SHORTEST_FINGERPRINT
    groups = [
        group
        for group in groups_by_cause(open_)
        if group[0].rule == selector or (is_prefix and fingerprint_of(group).startswith(selector))
    ]
    groups = groups or [[f] for f in open_ if is_prefix and f.fingerprint.startswith(selector)]
    if len(groups) == 1:
        return groups[0]
    found = [finding for group in groups for finding in group]
    choices = [f"\n    {f.fingerprint}  {one_line(f.message)}" for f in (found or open_)[:20]]
    cause = f"`{selector}` matches {len(found) or 'none'} of the findings that can be waived"
    fix = (
        f"name one of these:{''.join(choices)}"
        if choices
        else "pass the options that `dcg check` had"
    )
    raise DcgError(cause, fix)
