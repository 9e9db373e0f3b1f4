"""A branch beside its base. The base's rules count, so that a change cannot clear its own way."""

import posixpath
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from typing import TypeVar

from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE, read_project
from dbt_contracts_gen.governance.approvals import read_approvals
from dbt_contracts_gen.governance.codeowners import owners_differ
from dbt_contracts_gen.governance.policy import NoHub
from dbt_contracts_gen.governance.settings import read_settings
from dbt_contracts_gen.hub.connection import Hub, hub_settings_in, identity
from dbt_contracts_gen.impact.subscribers import Subscribers
from dbt_contracts_gen.model.consumer import HUB, Approval, Consumer
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.impact import Reader
from dbt_contracts_gen.model.policy import Policy
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.policy.notice import notice_context
from dbt_contracts_gen.policy.sign_off import SignOff, sign_off_of, speaks_for
from dbt_contracts_gen.project.merging import Unmerged, merged_tree
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.rules import Context
from dbt_contracts_gen.settings import SETTINGS_FILE, Settings
from dbt_contracts_gen.system.files import Folder
from dbt_contracts_gen.system.git import Repository
from dbt_contracts_gen.system.git_remote import Unreachable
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
    def subscribers(self) -> Subscribers | None:
        return self.tip.subscribers

    @cached_property
    def owners_edited(self) -> bool:
        return self.base is not None and owners_differ(self.base.tree, self.head.tree)

    @cached_property
    def approvals(self) -> tuple[Approval, ...]:
        """One that comes with an edit to CODEOWNERS may not have had the right review."""
        found = read_approvals((self.tip if self.owners_edited else self.head).tree)
        own = tuple(one for one in found if not one.consumer.startswith(HUB))
        return own + (self.tip.hub.approvals if self.tip.hub else ())

    def sign_off(
        self, finding: Finding, parties: Iterable[str], hurt: Sequence[Reader] = ()
    ) -> SignOff:
        approvals = (one for one in self.approvals if speaks_for(one, hurt))
        return sign_off_of(finding, parties, approvals, self.tip.hub.name if self.tip.hub else None)

    def notice(self, before: Sequence[Contract], today: date) -> Context:
        """`before` holds the base's contracts."""
        return notice_context(before, self.tip.settings.check, self.policy[0], today)

    def _agreed(self, what: str, read: Callable[[Project], T]) -> tuple[T, tuple[str, ...]]:
        try:
            own = read(self.head)  # even when it does not count, so that no fault gets merged
        except NoHub:
            if self.tip is self.head or not self.head.settings.hub:
                raise
            return read(self.tip), (f"This branch's {what} is read once its `hub` is merged.",)
        try:
            agreed = read(self.tip)
        except Unreachable:
            raise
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
    head = _with_hub_of(tip, head)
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


def _with_hub_of(tip: CommitTree, head: Project) -> Project:
    """A branch may not send the gate to another hub, nor take another project's name in it."""

    @cache
    def hub() -> Hub | None:
        try:
            agreed = hub_settings_in(tip)
        except DcgError:
            return None  # the notes say that its settings are not valid
        if agreed is None:
            return None
        own = hub_settings_in(head.tree)
        agreed = replace(agreed, project=agreed.project or (own.project if own else None))
        return Hub(agreed, head.root, head.cached_hub, identity(agreed) != identity(own))

    return replace(head, given_hub=hub)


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
