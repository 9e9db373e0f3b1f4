"""`dcg migrate`, `promote`, `retire` and `status`. Edits are planned, then written whole."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path

from dbt_contracts_gen.commands.edited import Edited
from dbt_contracts_gen.commands.generate import plan_project
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE
from dbt_contracts_gen.dbt_project.manifest import read_manifest
from dbt_contracts_gen.governance.settings import read_settings
from dbt_contracts_gen.impact.query_history import read_query_history
from dbt_contracts_gen.lifecycle import migrate as migration
from dbt_contracts_gen.lifecycle import promote as promotion
from dbt_contracts_gen.lifecycle import retire as retirement
from dbt_contracts_gen.lifecycle import status as timeline
from dbt_contracts_gen.lifecycle.expand import expand
from dbt_contracts_gen.lifecycle.family import Project
from dbt_contracts_gen.lifecycle.promote import PromoteRequest
from dbt_contracts_gen.lifecycle.retire import RetireRequest
from dbt_contracts_gen.lifecycle.work import MigrateRequest, Refusal, Work
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.timeline import VersionStatus
from dbt_contracts_gen.project.workspace import Workspace, open_workspace
from dbt_contracts_gen.reports.remarks import remarks_text
from dbt_contracts_gen.rules import rule_of
from dbt_contracts_gen.system.files import FileTree
from dbt_contracts_gen.system.git import Repository
from dbt_contracts_gen.system.pending import PendingTree
from dbt_contracts_gen.system.templates import Templates
from dbt_contracts_gen.system.writing import apply_changes, project_lock
from dbt_contracts_gen.yamlio.positions import located_errors


def migrate(
    project_dir: Path | None,
    request: MigrateRequest,
    base: str | None = None,
    *,
    write: bool = True,
) -> Edited:
    workspace = open_workspace(project_dir)

    def step(work: Work) -> str:
        tree = _base_tree(workspace, base, work.notes)
        if tree.read(PROJECT_FILE) is None:
            raise DcgError("the base branch has no dbt project here", "name another with --base")
        plan = expand if request.successors else migration.migrate
        return plan(
            work,
            Project(
                tree,
                read_settings(tree),
                Project(workspace.tree, workspace.settings, disk=workspace.tree),
            ),
            request,
        )

    return _carry_out(workspace, request.model, step, write)


def _base_tree(workspace: Workspace, ref: str | None, notes: list[str]) -> FileTree:
    """The merge base; with no branch, the last commit; outside git, the files as they are."""
    if ref is not None:
        repository = Repository.find(workspace.root)
        return repository.tree(repository.merge_base(ref).commit)
    try:
        repository = Repository.find(workspace.root)
        repository.resolve("HEAD")
    except DcgError:
        notes.append("there is no git history, so the files as they are count as the old version")
        return workspace.tree
    try:
        return repository.tree(repository.merge_base(None).commit)
    except DcgError as error:
        notes.append(f"{error.cause}, so the last commit counts as the old version")
        return repository.tree(repository.resolve("HEAD"))


def _carry_out(
    workspace: Workspace, model: str, step: Callable[[Work], str], write: bool
) -> Edited:
    pending = PendingTree(workspace.tree)
    findings: list[Finding] = []

    def regenerate() -> None:
        project = work.project()
        if project.contracts or project.survey.properties.records():
            plan = plan_project(pending, project.settings)
            pending.include(plan.changes)
            findings[:] = [finding for finding in findings if rule_of(finding).said_once]
            findings.extend(f for f in plan.findings if f.model == model or rule_of(f).said_once)

    work = Work(pending, regenerate)
    with project_lock(workspace.root), located_errors(pending):
        try:
            summary = step(work)
        except Refusal as refusal:
            return Edited((), str(refusal), tuple(work.notes), refused=True)
        remarks = remarks_text(findings, pending)
        if write:
            apply_changes(workspace.tree, pending.changes())
    return Edited(pending.changes(), summary, tuple(work.notes), remarks)


def promote(project_dir: Path | None, request: PromoteRequest, *, write: bool = True) -> Edited:
    step = partial(promotion.promote, request=request)
    return _carry_out(open_workspace(project_dir), request.model, step, write)


def retire(
    project_dir: Path | None,
    request: RetireRequest,
    query_history: Path | None = None,
    *,
    write: bool = True,
) -> Edited:
    workspace = open_workspace(project_dir)
    committed, relations = None, {}
    with suppress(DcgError):  # both only make the result better
        repository = Repository.find(workspace.root)
        committed = repository.tree(repository.resolve("HEAD"))
    with suppress(DcgError):
        nodes = read_manifest(workspace.root / "target").models.get(request.model, ())
        relations = {
            f"{n.name}.v{n.v}" if n.v else n.name: n.relation_name for n in nodes if n.relation_name
        }
    queries = read_query_history(query_history) if query_history else ()
    request = replace(request, queries=queries, committed=committed, relations=relations)
    return _carry_out(workspace, request.model, partial(retirement.retire, request=request), write)


def history_sql(project_dir: Path | None, model: str, number: str | None, warehouse: str) -> str:
    workspace = open_workspace(project_dir)
    family = Project(workspace.tree, workspace.settings).family(model)
    table = (family.version(number) if number else family.versions[0]).table
    context = {"table": re.sub(r"\W", "_", table.lower())}  # to `like`, `_` is any character
    templates = Templates(workspace.tree, workspace.settings.templates)
    return templates.render(f"lifecycle/query_history/{warehouse}.sql", context)


def status(project_dir: Path | None, models: Sequence[str], today: date) -> list[VersionStatus]:
    workspace = open_workspace(project_dir)
    with located_errors(workspace.tree):
        return timeline.status(Project(workspace.tree, workspace.settings), models, today)
