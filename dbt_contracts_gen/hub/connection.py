"""One project's way to its hub: which one it is, and reading from and writing to it."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import cache, cached_property
from pathlib import Path

from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE, read_project
from dbt_contracts_gen.governance.policy import NoHub
from dbt_contracts_gen.governance.settings import read_hub_settings
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.contents import Contents
from dbt_contracts_gen.impact.subscribers import Subscribers, reader_id
from dbt_contracts_gen.model.consumer import HUB, Approval
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.settings import SETTINGS_FILE
from dbt_contracts_gen.settings.hub import HubSettings
from dbt_contracts_gen.system.files import FileTree, Folder
from dbt_contracts_gen.system.git import Repository
from dbt_contracts_gen.system.git_remote import Files, Remote, Unreachable
from dbt_contracts_gen.system.git_snapshot import Snapshot
from dbt_contracts_gen.system.pending import FileChange

_BRANCH = re.compile(r"(?!.*(?:\.\.|//|/\.|\.lock\b|[./]$))\w[\w./+-]*")
_COMMIT = re.compile(r"[0-9a-f]{12,64}")
_NEW_HUB = f"# A hub of dbt-contracts-gen.\nformat: {layout.FORMAT}\n".encode()


def hub_settings_in(tree: FileTree) -> HubSettings | None:
    """With the project's name filled in, where it has one."""
    settings = read_hub_settings(tree)
    if settings and not settings.project and tree.read(PROJECT_FILE) is not None:
        return replace(settings, project=read_project(tree).name)
    return settings


def identity(settings: HubSettings | None) -> tuple[str | None, ...]:
    """What decides who the project's subscribers are."""
    return (settings.url, settings.branch, settings.project) if settings else ()


@dataclass(frozen=True)
class Hub:
    settings: HubSettings
    root: Path  # the project's folder
    is_cached: bool = False  # the user asked for the copy that was last fetched
    is_edited: bool = False  # the working tree names another hub, or another project in it
    offers_cache: bool = True  # the command takes --cached-hub

    @cached_property
    def name(self) -> str:
        name, at = self.settings.project, Location(SETTINGS_FILE, ("hub",))
        if name is None:
            fix = "write `hub: {url: ..., project: NAME}`, and merge that"
            raise DcgError("with no dbt project, the hub needs a name for this one", fix, at)
        if not layout.PROJECT_NAME.fullmatch(name):
            fix = "set `hub.project` to letters, digits, `_` and `-`"
            raise DcgError(f"`{name}` cannot name a project in the hub", fix, at)
        return name

    @cached_property
    def contents(self) -> Contents:
        if self.is_cached:
            return checked(self._last_fetched[0])
        try:
            return checked(self._remote.fetched())
        except Unreachable as error:
            error.fix += "; the address is the base branch's" * self.is_edited
            error.fix += ", or pass --cached-hub" * bool(
                self.offers_cache and self._remote.cached()
            )
            raise

    @property
    def subscribers(self) -> Subscribers:
        found = Subscribers(self.name, self.contents)
        _ = found.consumers  # so that a damaged file shows here, and not in the middle of an answer
        return found

    @cached_property
    def approvals(self) -> tuple[Approval, ...]:
        readers_in, found = cache(self.contents.readers_in), []
        for one in self.contents.approvals(self.name):
            same = one.readers.items() & readers_in(one.subscriber).items()
            ids = frozenset(reader_id(one.subscriber, name) for name, _ in same)
            said = one.reason, one.author, one.file
            found.append(Approval(HUB + one.subscriber, one.subject, "", "", *said, ids))
        return tuple(found)

    @property
    def notes(self) -> list[str]:
        """What a reader of any answer from the hub should know."""
        notes = ["The base branch's `hub` setting applied, and not this branch's."] * self.is_edited
        if self.is_cached:
            at = datetime.fromtimestamp(self._last_fetched[1], timezone.utc)
            notes.append(f"The hub was not asked: this is its copy of {at:%Y-%m-%d %H:%M} UTC.")
        return notes

    def at_commit(self, commit: str) -> Snapshot | None:
        """A commit never changes, so the hub is asked only for one that the copy lacks."""
        cached = self._remote.cached()
        return (cached and cached[0].earlier(commit)) or self.contents.tree.earlier(commit)

    def write(
        self,
        edit: Callable[[Contents], Files],
        message: str,
        author: str,
        *,
        branch: str | None = None,
        dry_run: bool = False,
    ) -> tuple[FileChange, ...]:
        """All of it in one commit, or none. `edit` may be called again, with a later commit."""
        changes: list[FileChange] = []

        def changed(tree: Snapshot) -> Files:
            contents = checked(tree)
            files = dict(edit(contents))
            if files and contents.hub_file is None:
                files[layout.HUB_FILE] = _NEW_HUB
            tree.load(files)
            every = (FileChange(path, tree.read(path), files[path]) for path in sorted(files))
            changes[:] = (change for change in every if change.before != change.after)
            return {} if dry_run else {change.path: change.after for change in changes}

        _refuse_odd_branch(branch, None)
        self._remote.commit(changed, message, author, branch)
        return tuple(replace(change, path=HUB + change.path) for change in changes)

    @cached_property
    def _remote(self) -> Remote:
        _refuse_odd_branch(self.settings.branch, Location(SETTINGS_FILE, ("hub", "branch")))
        if not self.settings.url.isprintable():
            at = Location(SETTINGS_FILE, ("hub",))
            raise DcgError("the hub's address is not one line of text", "correct it", at)
        return Remote(self.settings.url.strip(), self.settings.branch, self.root)

    @cached_property
    def _last_fetched(self) -> tuple[Snapshot, float]:
        if found := self._remote.cached():
            return found
        cause = f"there is no cached copy of the hub at {self._remote.shown}"
        raise DcgError(cause, "run this once without --cached-hub")


def find_hub(disk: Folder, *, is_cached: bool) -> Hub | None:
    """The base branch's. A branch that brings the setting in has only its own to go by."""
    own, agreed = hub_settings_in(disk), None
    with suppress(DcgError):
        repository = Repository.find(disk.root)
        agreed = hub_settings_in(repository.tree(repository.merge_base(None).tip))
    if own and agreed:
        kept = replace(
            own, url=agreed.url, branch=agreed.branch, project=agreed.project or own.project
        )
        return Hub(kept, disk.root, is_cached, is_edited=kept != own)
    found = own or agreed
    return Hub(found, disk.root, is_cached, is_edited=own is None) if found else None


def policy_files(find: Callable[[], Hub | None], commit: str | None) -> FileTree:
    """The hub as it was at the commit that `policy.extends` pins."""
    if (hub := find()) is None:
        raise NoHub("the policy is in a hub, and the base branch names none", "set `hub` first")
    found = hub.at_commit(commit) if commit and _COMMIT.fullmatch(commit) else None
    if found is None:
        cause = f"the hub's main branch has no commit `{commit}`" if commit else "it is not pinned"
        raise DcgError(cause, f"end it with `@{hub.contents.tree.commit or 'COMMIT'}`")
    return found


def checked(tree: Snapshot) -> Contents:
    """A hub of another format would look like one with no subscribers."""
    contents = Contents(tree)
    _ = contents.hub_file
    return contents


def _refuse_odd_branch(branch: str | None, at: Location | None) -> None:
    if branch is not None and not _BRANCH.fullmatch(branch):
        raise DcgError(f"`{branch}` cannot name a branch", "use letters, digits, `-` and `/`", at)
