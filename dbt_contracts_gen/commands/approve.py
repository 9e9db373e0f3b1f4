"""`dcg approve`: a consumer agrees to the changes on this branch that wait for it."""

import re
from collections.abc import Sequence

from msgspec import Struct

from dbt_contracts_gen.commands.author import author_of
from dbt_contracts_gen.commands.edited import Edited
from dbt_contracts_gen.commands.hub.approve import approve_in_hub
from dbt_contracts_gen.commands.hub.member import Member
from dbt_contracts_gen.gate.pipeline import check
from dbt_contracts_gen.gate.request import CheckRequest
from dbt_contracts_gen.governance.approvals import approval_file
from dbt_contracts_gen.model.consumer import HUB
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.policy.sign_off import SignOff
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.system.pending import FileChange


class Approved(Struct, frozen=True):
    consumer: str
    messages: tuple[str, ...]
    changes: tuple[FileChange, ...]


def approve(
    request: CheckRequest,
    consumer: str,
    fingerprints: Sequence[str],
    reason: str,
    author: str | None = None,
    *,
    dry_run: bool,
) -> Approved:
    """With no fingerprints, everything that waits for this consumer."""
    _refuse_no_reason(reason)
    if consumer.startswith(HUB):
        _refuse_for_subscriber(consumer.removeprefix(HUB))
    if not re.fullmatch(r"\w+", consumer):
        raise DcgError(f"`{consumer}` is no consumer's name", "name one that `dcg check` lists")
    project = Project.open(request.project_dir, need_dbt=False)
    author = author_of(project, author)
    chosen = _chosen(check(request).sign_offs, consumer, fingerprints)
    with project.editing(dry_run=dry_run) as pending:
        for finding in chosen:
            pending.write(*approval_file(finding, consumer, reason.strip(), author))
    return Approved(consumer, tuple(finding.message for finding in chosen), pending.changes())


def is_subscriber(request: CheckRequest, consumer: str, fingerprints: Sequence[str]) -> bool:
    """Whether `--consumer` names this very project, and no consumer that it has a file for."""
    project = Project.open(request.project_dir, need_dbt=False)
    if project.hub is None or consumer.removeprefix(HUB) != project.hub.settings.project:
        return False
    is_local = any(one.name == consumer for one in project.consumers)
    return not is_local or any("/" in written for written in fingerprints)


def approve_as_subscriber(
    request: CheckRequest,
    subjects: Sequence[str],
    reason: str,
    author: str | None,
    branch: str | None,
    *,
    dry_run: bool,
) -> Edited:
    _refuse_no_reason(reason)
    if not Project.open(request.project_dir, need_dbt=False).hub:
        raise DcgError("an approval needs a consumer", "name it with --consumer")
    member = Member.open(request.project_dir, branch=branch, dry_run=dry_run)
    return approve_in_hub(member, subjects, reason.strip(), author_of(member.project, author))


def _refuse_for_subscriber(name: str) -> None:
    cause = f"{name} is a subscriber, whose approval counts only from its folder in the hub"
    raise DcgError(cause, "it runs `dcg approve` in its own repository, as `dcg check` shows")


def _refuse_no_reason(reason: str) -> None:
    if not reason.strip():
        raise DcgError("an approval needs a reason", "say why with --reason")


def _chosen(asked: Sequence[SignOff], consumer: str, fingerprints: Sequence[str]) -> list[Finding]:
    theirs = {
        one.finding.fingerprint: one
        for one in asked
        if consumer in (*one.waiting, *(approval.consumer for approval in one.approved))
    }
    if not theirs:
        parties = {name for one in asked for name in one.waiting}
        if HUB + consumer in parties:
            _refuse_for_subscriber(consumer)
        fix = (
            "see `dcg check`; a break needs approval only if the base branch sets `policy.sign_off`"
        )
        cause = f"no change on this branch waits for an approval by `{consumer}`"
        raise DcgError(cause, suggest(consumer, parties) if parties else fix)
    for fingerprint in fingerprints:
        if fingerprint not in theirs:
            cause = f"no change with the fingerprint {fingerprint} waits for {consumer}"
            raise DcgError(
                cause,
                "the change may have been edited since; run `dcg check` to see its fingerprint",
            )
    named = [theirs[fingerprint].finding for fingerprint in dict.fromkeys(fingerprints)]
    return named or [one.finding for one in theirs.values() if consumer in one.waiting]
