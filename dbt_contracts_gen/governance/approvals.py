"""Approvals: one small file each, in a folder that only its consumer's team may change."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from dbt_contracts_gen.governance.consumers import AS_WRITTEN, refuse_newer_format
from dbt_contracts_gen.model.consumer import Approval
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.system.files import FileTree, Folder, read_text
from dbt_contracts_gen.yamlio.dumping import yaml_document
from dbt_contracts_gen.yamlio.loading import load_yaml
from dbt_contracts_gen.yamlio.positions import located_errors
from dbt_contracts_gen.yamlio.structs import convert

APPROVALS_FOLDER = ".dcg/approvals"
_Words = Annotated[str, Meta(pattern=r"\S")]


class _ApprovalFile(Struct, kw_only=True, forbid_unknown_fields=True):
    format: Literal["1"]
    consumer: _Words
    fingerprint: _Words
    rule: _Words
    subject: str = ""
    finding: str = ""  # the message, for whoever reviews the file
    reason: _Words
    author: _Words


def read_approvals(tree: FileTree) -> tuple[Approval, ...]:
    files = [f for f in tree.files_under(APPROVALS_FOLDER) if f.endswith((".yml", ".yaml"))]
    with located_errors(tree):
        return tuple(_read(tree, file) for file in files)


def _read(tree: FileTree, file: str) -> Approval:
    at = Location(file)
    # CODEOWNERS goes by path, so it would not see an edit made at the far end of a link.
    if isinstance(tree, Folder) and (tree.root / file).resolve() != tree.root / file:
        raise DcgError("an approval cannot be behind a symbolic link", "commit the file itself", at)
    data = load_yaml(read_text(tree, file) or "", file, AS_WRITTEN)
    refuse_newer_format(data, at)
    found = convert(data, _ApprovalFile, at)
    folder = f"{APPROVALS_FOLDER}/{found.consumer}"
    if file.rpartition("/")[0] != folder or "/" in found.consumer:
        cause = f"an approval by {found.consumer} counts only in {folder}/"
        raise DcgError(cause, "remove it, and run `dcg approve`", at.child("consumer"))
    return Approval(
        found.consumer,
        found.fingerprint,
        found.rule,
        found.subject,
        found.reason,
        found.author,
        file,
    )


def approval_file(finding: Finding, consumer: str, reason: str, author: str) -> tuple[str, str]:
    """Its path and its text."""
    entry = {
        "format": 1,
        "consumer": consumer,
        "fingerprint": finding.fingerprint,
        "rule": finding.rule,
        **({"subject": finding.subject} if finding.subject else {}),
        "finding": finding.message,
        "reason": reason,
        "author": author,
    }
    name = f"{finding.rule}-{finding.fingerprint}.yml"
    return f"{APPROVALS_FOLDER}/{consumer}/{name}", yaml_document(entry)
