"""`dcg codeowners`: the lines that make an approval the right team's."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from dbt_contracts_gen.governance.approvals import APPROVALS_FOLDER
from dbt_contracts_gen.governance.codeowners import CODEOWNERS_FILES
from dbt_contracts_gen.governance.consumers import is_approver, read_consumers
from dbt_contracts_gen.governance.policy import BASELINE_FILE, read_standards
from dbt_contracts_gen.model.consumer import Consumer
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.standards import Standards
from dbt_contracts_gen.project.workspace import open_workspace
from dbt_contracts_gen.settings import SETTINGS_FILE
from dbt_contracts_gen.system.files import Folder, read_text
from dbt_contracts_gen.system.git import Repository
from dbt_contracts_gen.system.pending import FileChange, PendingTree
from dbt_contracts_gen.system.writing import apply_changes, project_lock


class Owners(Struct, frozen=True):
    lines: tuple[str, ...]
    warnings: tuple[str, ...]
    changes: tuple[FileChange, ...]  # named from the repository's top


def codeowners(project_dir: Path | None, *, write: bool = False) -> Owners:
    workspace = open_workspace(project_dir, need_project=False)
    consumers = read_consumers(workspace.tree, workspace.settings)
    standards = read_standards(workspace.tree, workspace.settings)
    if not consumers and not standards.approvers:
        fix = "declare a consumer in consumers/, or set `policy.approvers` in dcg.yml"
        raise DcgError("there is nobody to name in CODEOWNERS", fix)
    repository = Repository.find(workspace.root)
    top = Folder(repository.top)
    with project_lock(workspace.root):
        file = next((f for f in CODEOWNERS_FILES if top.read(f) is not None), "CODEOWNERS")
        lines = tuple(_lines(consumers, standards, repository.prefix, file))
        pending = PendingTree(top)
        pending.write(file, _with_block(read_text(top, file) or "", lines, repository.prefix, file))
        if write:
            apply_changes(top, pending.changes())
    return Owners(lines, tuple(_warnings(consumers, standards)), pending.changes())


def _approvers(consumer: Consumer) -> tuple[str, ...]:
    email = consumer.email
    return consumer.approvers or ((email,) if email and is_approver(email) else ())


def _lines(
    consumers: Sequence[Consumer], standards: Standards, prefix: str, file: str
) -> Iterator[str]:
    """The last line that matches a file wins, so the widest come first."""
    guarded = (APPROVALS_FOLDER, BASELINE_FILE, SETTINGS_FILE, *standards.central_files)
    owned = [(path, standards.approvers) for path in (file, *(prefix + path for path in guarded))]
    for consumer in consumers:
        paths = (consumer.file, f"{APPROVALS_FOLDER}/{consumer.name}")
        owned += ((prefix + path, _approvers(consumer)) for path in paths)
    for path, approvers in owned:
        if re.search(r"[\x00-\x1f\x7f\[\]\\]", path):
            raise DcgError(f"CODEOWNERS cannot name the file {path!r}", "rename it")
        pattern = re.sub(r"[ #*?]", r"\\\g<0>", posixpath.normpath(path))
        if approvers:
            yield f"/{pattern} {' '.join(approvers)}"


def _warnings(consumers: Sequence[Consumer], standards: Standards) -> Iterator[str]:
    if not standards.approvers:
        yield "`policy.approvers` is not set, so no line guards the policy or CODEOWNERS itself"
    for consumer in (consumer for consumer in consumers if not _approvers(consumer)):
        yield f"{consumer.file} has no `approvers`, so no line guards {consumer.name}'s approvals"


def _with_block(text: str, lines: Sequence[str], prefix: str, file: str) -> str:
    """Each project of a repository has a block of its own, which stays where it stands."""
    newline = "\r\n" if "\r\n" in text else "\n"
    begin, end = (f"# {word} dcg codeowners /{prefix}" for word in ("BEGIN", "END"))
    block = [line + newline for line in (begin, *lines, end)]
    present = text.splitlines(keepends=True)
    marks = [(line.strip(), n) for n, line in enumerate(present) if line.strip() in (begin, end)]
    if not marks:
        gap = "" if not text else newline if text.endswith("\n") else newline * 2
        return "".join([text, gap, *block])
    if [mark for mark, _ in marks] != [begin, end]:
        at = Location(file, line=marks[0][1] + 1)
        raise DcgError("the BEGIN and END lines do not pair up", "remove the block", at)
    return "".join([*present[: marks[0][1]], *block, *present[marks[1][1] + 1 :]])
