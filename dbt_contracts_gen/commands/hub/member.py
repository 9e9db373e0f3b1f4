"""A project as a member of its hub. Whatever it writes there goes through this, to its folder."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dbt_contracts_gen.governance.consumers import check_approvers
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.connection import Hub
from dbt_contracts_gen.hub.contents import Contents
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.settings import SETTINGS_FILE
from dbt_contracts_gen.system.git import Repository
from dbt_contracts_gen.system.git_remote import Files
from dbt_contracts_gen.system.pending import FileChange
from dbt_contracts_gen.yamlio.positions import located_errors

_NOBODY = "dbt-contracts-gen <>"  # a CI job often has no git user


def hub_of(project: Project) -> Hub:
    if project.hub is None:
        fix = f"name a git repository in {SETTINGS_FILE}, as `hub: git@example.com:data/hub.git`"
        raise DcgError("this project has no hub", fix)
    return project.hub


def committer(project: Project) -> str:
    with suppress(DcgError):
        return Repository.find(project.root).user() or _NOBODY
    return _NOBODY


@dataclass(frozen=True)
class Member:
    project: Project
    branch: str | None = None  # of the hub, for review
    dry_run: bool = False

    @classmethod
    def open(
        cls,
        project_dir: Path | None,
        manifest: Path | None = None,
        branch: str | None = None,
        dry_run: bool = False,
    ) -> "Member":
        project = Project.open(project_dir, need_dbt=False, manifest_file=manifest)
        with located_errors(project.tree):
            _ = hub_of(project).name
        return cls(project, branch, dry_run)

    @cached_property
    def hub(self) -> Hub:
        return replace(hub_of(self.project), offers_cache=False)

    @property
    def name(self) -> str:
        return self.hub.name

    @property
    def notes(self) -> list[str]:
        review = f"it counts once the hub's branch {self.branch} is merged"
        return self.hub.notes + [review] * bool(self.branch)

    def write(
        self, edit: Callable[[Contents], Files], message: str, *, introduce: bool = False
    ) -> tuple[FileChange, ...]:
        """With `introduce`, the project's team and owners are brought up to date as well."""

        def in_own_folder(contents: Contents) -> Files:
            known = contents.profile(self.name)
            self._refuse_other_owner(known)
            files = dict(edit(contents))
            if introduce:
                files[layout.project_file(self.name)] = layout.encoded(self._profile(known))
            assert all(path.startswith(f"{layout.PROJECTS}/{self.name}/") for path in files)
            return files

        message, author = f"{self.name}: {message}", committer(self.project)
        return self.hub.write(
            in_own_folder, message, author, branch=self.branch, dry_run=self.dry_run
        )

    def _profile(self, known: layout.ProjectFile | None) -> layout.ProjectFile:
        settings, policy = self.hub.settings, self.project.policy
        with located_errors(self.project.tree):
            check_approvers(settings.approvers, Location(SETTINGS_FILE, ("hub", "approvers")))
        owners = Counter(c.owner for c in self.project.contracts if c.owner and c.owner.name)
        usual = next((o for o, _ in owners.most_common() if settings.team in (None, o.name)), None)
        return layout.ProjectFile(
            team=settings.team or (usual.name if usual else None) or self.name,
            contact=settings.contact or ((usual.email or usual.contact) if usual else None),
            approvers=settings.approvers or policy.approvers,
            repository=self._repository or (known.repository if known else None),
            policy=f"{policy.pin.file}@{policy.pin.commit}" if policy.pin else None,
        )

    def _refuse_other_owner(self, known: layout.ProjectFile | None) -> None:
        """Many dbt projects are called `analytics`."""
        if known and known.repository and self._repository not in (None, known.repository):
            cause = f"in the hub, `{self.name}` is a project of another repository"
            line = f"`repository` from the hub's {layout.project_file(self.name)}"
            raise DcgError(
                cause, f"set `hub.project` to another name; or if it has moved, take {line}"
            )

    @cached_property
    def _repository(self) -> str | None:
        root = self.project.root
        return Repository.find(root).first_commit() if self.project.disk.repository else None
