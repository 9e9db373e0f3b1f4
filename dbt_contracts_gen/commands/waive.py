"""`dcg waive`: write a committed exception for a finding, or remove those that are spent."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta

import yaml

from dbt_contracts_gen.gate.check import check
from dbt_contracts_gen.gate.check_inputs import CheckRequest
from dbt_contracts_gen.governance.waivers import WAIVERS_FOLDER, read_waivers
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.project.workspace import find_root
from dbt_contracts_gen.reports.escaping import one_line
from dbt_contracts_gen.rules import rule_of
from dbt_contracts_gen.system.files import Folder
from dbt_contracts_gen.system.git import Repository
from dbt_contracts_gen.system.pending import FileChange, PendingTree
from dbt_contracts_gen.system.writing import apply_changes, project_lock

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
    """A selector is a finding's fingerprint, or a rule's id if that rule has one finding."""
    tree = Folder(find_root(request.project_dir, need_project=False))
    expires = expires or request.today + timedelta(DEFAULT_DAYS)
    if not reason.strip():
        raise DcgError("a waiver needs a reason", 'pass --reason "why no reader is hurt"')
    if expires < request.today:
        raise DcgError(f"{expires} has passed", "pass a later --expires")
    author = (author or "").strip() or _git_user(tree)
    findings = check(request).findings
    pending = PendingTree(tree)
    for finding in (_selected(selector, findings) for selector in selectors):
        record = {
            "format": 1,
            "fingerprint": finding.fingerprint,
            "rule": finding.rule,
            "subject": finding.subject or "a contract",
            "finding": one_line(finding.message),
            "reason": one_line(reason).strip(),
            "author": one_line(author),
            "expires": expires,
        }
        text = yaml.safe_dump(record, sort_keys=False, allow_unicode=True, width=100)
        pending.write(f"{WAIVERS_FOLDER}/{finding.rule}-{finding.fingerprint}.yml", text)
    return _applied(tree, pending, dry_run)


def prune(request: CheckRequest, *, dry_run: bool) -> tuple[FileChange, ...]:
    tree = Folder(find_root(request.project_dir, need_project=False))
    stale = {f.facts[0] for f in check(request).findings if rule_of(f).about == "waiver"}
    pending = PendingTree(tree)
    for waiver in read_waivers(tree):
        if waiver.location and (waiver.fingerprint in stale or waiver.expires < request.today):
            pending.delete(waiver.location.file)
    return _applied(tree, pending, dry_run)


def _applied(tree: Folder, pending: PendingTree, dry_run: bool) -> tuple[FileChange, ...]:
    changes = pending.changes()
    if not dry_run:
        with project_lock(tree.root):
            apply_changes(tree, changes)
    return changes


def _git_user(tree: Folder) -> str:
    with suppress(DcgError):
        if user := Repository.find(tree.root).user():
            return user
    raise DcgError("git does not know who you are", "pass --author")


def _selected(selector: str, findings: Sequence[Finding]) -> Finding:
    open_ = [f for f in findings if f.waivable and (f.waiver or f.severity is not Severity.INFO)]
    is_prefix = len(selector) >= _SHORTEST_FINGERPRINT
    found = [
        f for f in open_ if f.rule == selector or (is_prefix and f.fingerprint.startswith(selector))
    ]
    if len(found) == 1:
        return found[0]
    choices = [f"\n    {f.fingerprint}  {one_line(f.message)}" for f in (found or open_)[:20]]
    cause = f"`{selector}` matches {len(found) or 'none'} of the findings that can be waived"
    fix = (
        f"name one of these:{''.join(choices)}"
        if choices
        else "pass the options that `dcg check` had"
    )
    raise DcgError(cause, fix)
