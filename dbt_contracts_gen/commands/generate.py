"""`dcg generate`: contracts to dbt properties, tests and macros."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from dbt_contracts_gen.adoption.proof import proved_plan
from dbt_contracts_gen.contracts.schema import schema_findings
from dbt_contracts_gen.dbt_project.release import installed_release
from dbt_contracts_gen.generation.coverage import summary
from dbt_contracts_gen.generation.plan import Plan
from dbt_contracts_gen.generation.target import release_text, syntax_of
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.reports.remarks import remarks_text
from dbt_contracts_gen.rules import rule_of
from dbt_contracts_gen.rules.generate.other_dbt_release import OTHER_DBT_RELEASE
from dbt_contracts_gen.settings import Settings
from dbt_contracts_gen.system.last_run import LastRun, WatchedTree
from dbt_contracts_gen.system.pending import FileChange, PendingTree
from dbt_contracts_gen.yamlio.positions import located_errors

WORTH_REMEMBERING = 20  # contracts


class Generated(Struct, frozen=True):
    changes: tuple[FileChange, ...]
    remarks: str
    coverage: str
    proof: str = ""


@contextmanager
def _no_cycle_collection() -> Iterator[None]:
    """A large run builds millions of objects with no cycles, and looking for some is slow."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_no_cycle_collection()
def generate(
    project_dir: Path | None,
    paths: Sequence[Path] = (),
    *,
    adapter: str | None = None,
    dry_run: bool = False,
    allow_remote_refs: bool = False,
    all_remarks: bool = False,
    only_checking: bool = False,
    prove: bool = True,
) -> Generated:
    opened = Project.open(project_dir, allow_remote_refs=allow_remote_refs)
    tree, named = WatchedTree(opened.disk), opened.existing(paths)
    project = opened.as_in(tree)
    with project.editing(dry_run=dry_run) as pending:
        machine = project.stated_adapter, installed_release()
        last_run = LastRun(project.root, project.settings, named, adapter, all_remarks, machine)
        if not project.fetch and (said := last_run.recall(project.disk)):
            return Generated((), *said)
        if only_checking:
            plan, proof = project.plan(named, adapter, upgrade=False), ""
        else:
            plan, proof = planned(project, named, adapter, prove=prove)
        findings = list(findings_of(plan, project.settings))
        remarks = remarks_text(findings, tree, condense=not all_remarks)
        coverage = summary(plan.enforcements)
        pending.include(plan.changes)
    is_large = len(plan.lowered.models) >= WORTH_REMEMBERING
    is_upgraded = not any(record.is_in_yaml for record in project.properties.records())
    if not project.fetch and is_large and is_upgraded and _would_say_the_same(plan):
        lasting = [finding for finding in findings if not rule_of(finding).said_once]
        again = remarks_text(lasting, tree, condense=not all_remarks)
        last_run.remember(tree, plan.changes, [again, coverage])
    return Generated(plan.changes, remarks, coverage, proof)


def planned(
    project: Project, paths: Sequence[str] = (), adapter: str | None = None, *, prove: bool
) -> tuple[Plan, str]:
    """With what dbt has proved of it."""

    def make_plan(tables: Mapping[str, str]) -> Plan:
        return project.plan(paths, adapter, tables_in_dbt=tables)

    with located_errors(project.tree):
        return proved_plan(project, make_plan) if prove else (make_plan({}), "")


def generated_in(
    pending: PendingTree, original: Project, paths: Sequence[str], *, prove: bool
) -> tuple[str, str]:
    """Generate on top of edits that are pending. Returns the summary and the warnings."""
    project = original.as_in(pending)
    plan, proof = planned(project, paths, prove=prove)
    remarks = remarks_text(findings_of(plan, project.settings), pending)
    pending.include(plan.changes)
    return "\n".join(filter(None, (proof, summary(plan.enforcements)))), remarks


def findings_of(plan: Plan, settings: Settings) -> Iterator[Finding]:
    for contract in (contract for contract in plan.contracts if not contract.is_pinned):
        yield from contract.remarks
        yield from schema_findings(contract)
    yield from plan.findings
    installed, written = installed_release(), plan.target.dbt_version
    if not installed or settings.dbt_version:
        return
    # Past 1.10.8 a newer syntax only adds things, so neither direction matters.
    if min(syntax_of(installed), (1, 10, 8)) != min(written, (1, 10, 8)):
        ours, theirs = release_text(written), release_text(installed)
        message = f"the YAML is written for dbt {ours}, and dbt {theirs} is installed here"
        fix = f"to write for the installed dbt, set `dbt_version: {theirs}` in dcg.yml"
        yield OTHER_DBT_RELEASE.finding(message, fix)


def _would_say_the_same(plan: Plan) -> bool:
    """Whether the next run's remarks are this one's: none is about a file that changes."""
    changed = {change.path for change in plan.changes}
    return not any(f.location and f.location.file in changed for f in plan.findings)
