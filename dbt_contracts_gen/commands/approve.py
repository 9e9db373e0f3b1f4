"""`dcg approve`: a consumer agrees to the changes on this branch that wait for it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.gate.check import check
from dbt_contracts_gen.gate.check_inputs import CheckRequest
from dbt_contracts_gen.governance.approvals import APPROVALS_FOLDER
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.project.workspace import open_workspace
from dbt_contracts_gen.system.git import Repository
from dbt_contracts_gen.system.pending import FileChange, PendingTree
from dbt_contracts_gen.system.writing import apply_changes, project_lock
from dbt_contracts_gen.yamlio.splice.writer import Writer

# One item of the report's `sign_offs`.
_Asked = Mapping[str, Any]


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
    write: bool = True,
) -> Approved:
    """With no fingerprints, everything that waits for this consumer."""
    if not reason.strip():
        raise DcgError("an approval needs a reason", "say why with --reason")
    if not re.fullmatch(r"\w+", consumer):
        raise DcgError(f"`{consumer}` is no consumer's name", "name one that `dcg check` lists")
    tree = open_workspace(request.project_dir, need_project=False).tree
    author = (author or "").strip() or Repository.find(tree.root).user()
    if not author:
        raise DcgError("git does not know who you are", "pass --author")
    chosen = _chosen(check(request).extra.get("sign_offs", ()), consumer, fingerprints)
    with project_lock(tree.root):
        pending = PendingTree(tree)
        for asked in chosen:
            entry = {
                "format": 1,
                "consumer": consumer,
                "fingerprint": asked["fingerprint"],
                "rule": asked["rule"],
                **({"subject": asked["subject"]} if asked["subject"] else {}),
                "finding": asked["message"],
                "reason": reason.strip(),
                "author": author,
            }
            file = f"{APPROVALS_FOLDER}/{consumer}/{asked['rule']}-{asked['fingerprint']}.yml"
            pending.write(file, "".join(Writer().item(*item, 0) for item in entry.items()))
        if write:
            apply_changes(tree, pending.changes())
    return Approved(consumer, tuple(asked["message"] for asked in chosen), pending.changes())


def _chosen(asked: Sequence[_Asked], consumer: str, fingerprints: Sequence[str]) -> list[_Asked]:
    theirs = {a["fingerprint"]: a for a in asked if consumer in (*a["waiting"], *a["approved"])}
    if not theirs:
        parties = {name for entry in asked for name in entry["waiting"]}
        fix = "see `dcg check`; a break needs one only under `policy.sign_off` on the base branch"
        cause = f"no change on this branch waits for an approval by `{consumer}`"
        raise DcgError(cause, suggest(consumer, parties) if parties else fix)
    for fingerprint in fingerprints:
        if fingerprint not in theirs:
            cause = f"no change with the fingerprint {fingerprint} waits for {consumer}"
            raise DcgError(cause, "it may have been altered: run `dcg check` for the current one")
    named = [theirs[fingerprint] for fingerprint in dict.fromkeys(fingerprints)]
    return named or [entry for entry in theirs.values() if consumer in entry["waiting"]]
