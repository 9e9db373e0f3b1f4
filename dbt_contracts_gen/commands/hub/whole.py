"""What `audit` and `codeowners` do for the whole hub, from a project or from a clone of the hub."""

from datetime import date
from pathlib import Path

from dbt_contracts_gen.commands.codeowners import Owners
from dbt_contracts_gen.commands.hub.member import committer, hub_of
from dbt_contracts_gen.governance.codeowners import CODEOWNERS_FILES, with_block
from dbt_contracts_gen.hub.audit import audit_of_hub
from dbt_contracts_gen.hub.connection import checked
from dbt_contracts_gen.hub.contents import Contents
from dbt_contracts_gen.hub.layout import HUB_FILE
from dbt_contracts_gen.hub.owners import hub_owner_lines
from dbt_contracts_gen.hub.survey import Survey
from dbt_contracts_gen.model.audit import Audit
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.system.files import FileTree, Folder, read_text
from dbt_contracts_gen.system.git import Repository
from dbt_contracts_gen.system.git_remote import Files
from dbt_contracts_gen.system.git_snapshot import Snapshot
from dbt_contracts_gen.system.writing import editing_folder


def clone_of_hub(project_dir: Path | None) -> Folder | None:
    """Its top, if the command was started inside one."""
    top = Folder(project_dir or Path.cwd()).repository
    return Folder(top) if top and (top / HUB_FILE).is_file() else None


def whole_hub(project_dir: Path | None, *, cached_hub: bool) -> tuple[Project, Contents, list[str]]:
    """In a clone, the hub is its last commit."""
    if clone := clone_of_hub(project_dir):
        repository = Repository.find(clone.root)
        tree = Snapshot(repository.git_folder(), repository.commit_of("HEAD"))
        return Project(clone, clone), checked(tree), []
    project = Project.open(project_dir, need_dbt=False, cached_hub=cached_hub)
    return project, hub_of(project).contents, project.hub_notes


def audit_hub(
    project_dir: Path | None, today: date, *, cached_hub: bool
) -> tuple[Audit, list[str]]:
    _, contents, notes = whole_hub(project_dir, cached_hub=cached_hub)
    return audit_of_hub(Survey(contents, today)), notes


def hub_codeowners(project_dir: Path | None, branch: str | None, *, dry_run: bool) -> Owners:
    """A clone's file is left to be committed. From a project, the hub's is pushed."""
    project, contents, _ = whole_hub(project_dir, cached_hub=False)
    lines, warnings = hub_owner_lines(contents)

    def edit(tree: FileTree, contents: Contents) -> Files:
        file = next((f for f in CODEOWNERS_FILES if tree.read(f) is not None), "CODEOWNERS")
        block = with_block(read_text(tree, file) or "", hub_owner_lines(contents)[0], "", file)
        return {file: block.encode()}

    if clone := clone_of_hub(project_dir):
        with editing_folder(clone, dry_run=dry_run) as pending:
            for file, text in edit(clone, contents).items():
                pending.write(file, text or b"")
        changes = pending.changes()
    else:
        changes = hub_of(project).write(
            lambda newest: edit(newest.tree, newest),
            "Name the owners of each project's folder",
            committer(project),
            branch=branch,
            dry_run=dry_run,
        )
    return Owners(lines, warnings, changes, lacks_only_waivers=False)
