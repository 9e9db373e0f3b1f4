"""`dcg approve`: a consumer agrees to the changes on this branch that wait for it."""

import re
from collections.abc import Sequence

from msgspec import Struct

from dbt_contracts_gen.commands.author import author_of
from dbt_contracts_gen.gate.pipeline import check
from dbt_contracts_gen.gate.request import CheckRequest
from dbt_contracts_gen.governance.approvals import approval_file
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
    if not reason.strip():
        raise DcgError("an approval needs a reason", "say why with --reason")
    if not re.fullmatch(r"\w+", consumer):
        raise DcgError(f"`{consumer}` is no consumer's name", "name one that `dcg check` lists")
    project = Project.open(request.project_dir, need_dbt=False)
    author = author_of(project, author)
    chosen = _chosen(check(request).sign_offs, consumer, fingerprints)
    with project.editing(dry_run=dry_run) as pending:
        for finding in chosen:
            pending.write(*approval_file(finding, consumer, reason.strip(), author))
    return Approved(consumer, tuple(finding.message for finding in chosen), pending.changes())


def _chosen(asked: Sequence[SignOff], consumer: str, fingerprints: Sequence[str]) -> list[Finding]:
    theirs = {
        one.finding.fingerprint: one
        for one in asked
        if consumer in (*one.waiting, *(approval.consumer for approval in one.approved))
    }
    if not theirs:
        parties = {name for one in asked for name in one.waiting}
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
