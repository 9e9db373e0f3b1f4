"""`dcg migrate`: a breaking edit becomes a new version beside the old one."""

from dbt_contracts_gen.commands.edited import Edited
from dbt_contracts_gen.commands.steps import carry_out
from dbt_contracts_gen.lifecycle import migrate as migration
from dbt_contracts_gen.lifecycle.expand import expand
from dbt_contracts_gen.lifecycle.work import BaseBranch, MigrateRequest, Work
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.project.branches import Branches, branches_of
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.system.git import Repository


def migrate(project: Project, request: MigrateRequest, ref: str | None, *, dry_run: bool) -> Edited:
    def step(work: Work) -> str:
        branches = _branches(project, ref, work.notes)
        base = branches.base or project
        if not base.is_dbt:
            raise DcgError("the base branch has no dbt project here", "name another with --base")
        notice = branches.notice(base.generated_contracts, request.today)
        plan = expand if request.successors else migration.migrate
        return plan(work, BaseBranch(base, notice), request)

    return carry_out(project, request.model, step, dry_run=dry_run)


def _branches(project: Project, ref: str | None, notes: list[str]) -> Branches:
    """As `check` has them; with no base branch, the last commit; outside git, the files."""
    if ref is not None:
        return branches_of(project, ref)
    try:
        Repository.find(project.root).resolve("HEAD")
    except DcgError:
        notes.append(
            "there is no git history, so the files as they are now count as the old version"
        )
        return Branches.alone(project)
    try:
        return branches_of(project, None)
    except DcgError as error:
        notes.append(f"{error.cause}, so the last commit counts as the old version")
        return branches_of(project, "HEAD")
