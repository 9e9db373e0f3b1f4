"""CODEOWNERS: the file that says who must review what, and our lines in it."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from dbt_contracts_gen.governance.approvals import APPROVALS_FOLDER
from dbt_contracts_gen.governance.baseline import BASELINE_FILE
from dbt_contracts_gen.governance.consumers import is_approver
from dbt_contracts_gen.governance.waivers import WAIVERS_FOLDER
from dbt_contracts_gen.model.consumer import HUB, Consumer
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.policy import Policy
from dbt_contracts_gen.settings import SETTINGS_FILE
from dbt_contracts_gen.system.files import FileTree

# From the repository's top, in the order in which the hosts look.
CODEOWNERS_FILES = (
    ".github/CODEOWNERS",
    "CODEOWNERS",
    "docs/CODEOWNERS",
    ".gitlab/CODEOWNERS",
    ".bitbucket/CODEOWNERS",
)
_DEEPEST = 50


def to_top(tree: FileTree) -> str:
    """The way from the project to the repository's top, such as `../`."""
    steps = ""
    while len(steps) < 3 * _DEEPEST and tree.holds(f"{steps}.."):
        steps += "../"
    return steps


def owners_differ(one: FileTree, other: FileTree) -> bool:
    return _contents(one) != _contents(other)


def _contents(tree: FileTree) -> list[list[bytes] | None]:
    top = to_top(tree)
    found = (tree.read(top + file) for file in CODEOWNERS_FILES)
    return [None if data is None else data.splitlines() for data in found]


def _approvers(consumer: Consumer) -> tuple[str, ...]:
    email = consumer.email
    return consumer.approvers or ((email,) if email and is_approver(email) else ())


def owner_lines(
    consumers: Sequence[Consumer], policy: Policy, prefix: str, file: str
) -> Iterator[str]:
    """The last line that matches a file wins, so the widest come first."""
    guarded = (
        APPROVALS_FOLDER,
        WAIVERS_FOLDER,
        BASELINE_FILE,
        SETTINGS_FILE,
        *(path for path in policy.central_files if not path.startswith(HUB)),
    )
    owned = [(path, policy.approvers) for path in (file, *(prefix + path for path in guarded))]
    for consumer in consumers:
        paths = (consumer.file, f"{APPROVALS_FOLDER}/{consumer.name}")
        owned += ((prefix + path, _approvers(consumer)) for path in paths)
    for path, approvers in owned:
        if re.search(r"[\x00-\x1f\x7f\[\]\\]", path):
            raise DcgError(f"CODEOWNERS cannot name the file {path!r}", "rename it")
        pattern = re.sub(r"[ #*?]", r"\\\g<0>", posixpath.normpath(path))
        if approvers:
            yield f"/{pattern} {' '.join(approvers)}"


def unguarded(consumers: Sequence[Consumer], policy: Policy) -> Iterator[str]:
    if not policy.approvers:
        yield "`policy.approvers` is not set, so no line guards the policy or CODEOWNERS itself"
    for consumer in (consumer for consumer in consumers if not _approvers(consumer)):
        yield f"{consumer.file} has no `approvers`, so no line guards {consumer.name}'s approvals"


def with_block(text: str, lines: Sequence[str], prefix: str, file: str) -> str:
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
