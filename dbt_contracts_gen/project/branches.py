"""A branch beside its base. The base's rules count, so that a change cannot clear its own way."""

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TypeVar

from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE, read_project
from dbt_contracts_gen.governance.approvals import read_approvals
from dbt_contracts_gen.governance.codeowners import owners_differ
from dbt_contracts_gen.governance.settings import read_settings
from dbt_contracts_gen.model.consumer import Approval, Consumer
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.policy import Policy
from dbt_contracts_gen.policy.notice import notice_context
from dbt_contracts_gen.project.merging import Unmerged, merged_tree
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.rules import Context
from dbt_contracts_gen.settings import SETTINGS_FILE, Settings
from dbt_contracts_gen.system.files import Folder
from dbt_contracts_gen.system.git import Repository
from dbt_contracts_gen.system.git_tree import CommitTree
from dbt_contracts_gen.system.text import readable

T = TypeVar("T")
_EMPTY_TREE = ("hash-object", "-t", "tree", "--stdin")


@dataclass(frozen=True)
class Branches:
    head: Project  # the working tree, perhaps with the base branch merged in
    base: Project | None  # what it was made from; None when git has no part in this
    tip: Project  # at the tip of the base branch; with no git, the working tree
    changed: Sequence[str] | None = None  # at least the files that differ; None when unknown
    notes: tuple[str, ...] = ()

    @classmethod
    def alone(cls, head: Project, *notes: str) -> "Branches":
        return cls(head, None, head, notes=notes)

    @property
    def is_behind(self) -> bool:
        """Whether the base branch has commits that `base` does not hold."""
        return (
            self.base is not None
            and self.tip is not self.head
            and self.tip.tree is not self.base.tree
        )

    @cached_property
    def policy(self) -> tuple[Policy, tuple[str, ...]]:
        """With any note on where it came from."""
        return self._agreed("policy", lambda project: project.policy)

    @cached_property
    def consumers(self) -> tuple[tuple[Consumer, ...], tuple[str, ...]]:
        return self._agreed("consumers", lambda project: project.consumers)

    @cached_property
    def owners_edited(self) -> bool:
        return self.base is not None and owners_differ(self.base.tree, self.head.tree)

    @cached_property
    def approvals(self) -> tuple[Approval, ...]:
        """One that comes with an edit to CODEOWNERS may not have had the right review."""
        return read_approvals((self.tip if self.owners_edited else self.head).tree)

    def notice(self, before: Sequence[Contract], today: date) -> Context:
        """`before` holds the base's contracts."""
        return notice_context(before, self.tip.settings.check, self.policy[0], today)

    def _agreed(self, what: str, read: Callable[[Project], T]) -> tuple[T, tuple[str, ...]]:
        own = read(self.head)  # even when it does not count, so that no fault gets merged
        try:
            agreed = read(self.tip)
        except DcgError as error:
            return own, (
                f"This branch's {what} was used in place of the base branch's: {error.cause}.",
            )
        note = f"The base branch's {what} applied, and not this branch's."
        return agreed, () if agreed == own else (note,)


def branches_of(head: Project, ref: str | None, *, as_merged: bool = False) -> Branches:
    """`as_merged` compares the tip of the base branch with what the merge will make of it."""
    repository = Repository.find(head.root)
    if ref is None and repository.commit_of("HEAD") is None:
        nothing = repository.tree(readable(repository.run(*_EMPTY_TREE)).strip())
        return Branches(head, head.at_commit(nothing), head, notes=("There is no commit yet.",))
    base = repository.merge_base(ref)
    base_tree = _project_in(repository, base.commit, head.disk)
    tip = base_tree if base.tip == base.commit else _project_in(repository, base.tip, head.disk)
    notes = [f"Compared with {base.ref} at {base.commit[:8]}."]
    try:
        settings = read_settings(tip)
    except DcgError as error:
        settings = Settings()
        notes.append(
            f"The base branch's {SETTINGS_FILE} is not valid, so the defaults apply: {error.cause}."
        )
    changed = repository.changed_files(base.commit)
    if SETTINGS_FILE in changed and settings.check != head.settings.check:
        notes.append(
            f"The `check` settings in this branch's {SETTINGS_FILE} apply once it is merged."
        )
    has_moved = base_tree.prefix != repository.prefix
    if as_merged and not changed:
        repository.refuse_own_branch(base.ref)
    if as_merged and changed and tip is not base_tree and not has_moved:
        try:
            head, base_tree = head.as_in(merged_tree(repository, head.tree, base_tree, tip)), tip
            notes[0] = f"Compared with {base.ref} at {base.tip[:8]}, as if this branch were merged."
        except (Unmerged, DcgError) as error:
            why = error.cause if isinstance(error, DcgError) else error
            notes.append(
                f"Of later commits on {base.ref}, only statuses and dates count, because {why}."
            )
    sides = head.at_commit(base_tree), head.at_commit(tip, settings)
    return Branches(head, *sides, None if has_moved else changed, tuple(notes))


def _project_in(repository: Repository, commit: str, head: Folder) -> CommitTree:
    """The project as that commit has it, even if its folder has moved since."""
    tree = repository.tree(commit)
    if tree.read(PROJECT_FILE) or not head.read(PROJECT_FILE):
        return tree
    files = (name for name in tree.names if posixpath.basename(name) == PROJECT_FILE)
    gone = (name for name in files if not (repository.top / name).exists())
    others = [repository.tree(commit, name.removesuffix(PROJECT_FILE)) for name in gone]
    name = read_project(head).name
    return next(
        (other for other in others if len(others) == 1 or read_project(other).name == name), tree
    )
