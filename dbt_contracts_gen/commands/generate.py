"""`dcg generate`: contracts to dbt properties, tests and macros."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from dbt_contracts_gen.contracts.formats.refs import Fetch
from dbt_contracts_gen.contracts.schema import schema_findings
from dbt_contracts_gen.dbt_project.layout import read_project
from dbt_contracts_gen.dbt_project.profiles import profile_adapter
from dbt_contracts_gen.dbt_project.release import installed_release
from dbt_contracts_gen.generation.coverage import summary
from dbt_contracts_gen.generation.lowered import Entry, Target
from dbt_contracts_gen.generation.plan import Plan, Versions, plan_generate
from dbt_contracts_gen.generation.target import release_text, syntax_of
from dbt_contracts_gen.governance.consumers import read_consumers
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.project.workspace import open_workspace
from dbt_contracts_gen.reports.remarks import remarks_text
from dbt_contracts_gen.rules import rule_of
from dbt_contracts_gen.rules.generate.other_dbt_release import OTHER_DBT_RELEASE
from dbt_contracts_gen.settings import Settings
from dbt_contracts_gen.system.files import FileTree
from dbt_contracts_gen.system.http import fetch_document
from dbt_contracts_gen.system.last_run import LastRun, WatchedTree
from dbt_contracts_gen.system.pending import FileChange
from dbt_contracts_gen.system.writing import apply_changes, project_lock

WORTH_REMEMBERING = 20  # contracts


class Generated(Struct, frozen=True):
    changes: tuple[FileChange, ...]
    remarks: str
    coverage: str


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
    write: bool = True,
    allow_remote_refs: bool = False,
    all_remarks: bool = False,
) -> Generated:
    workspace = open_workspace(project_dir)
    folder, settings, named = workspace.tree, workspace.settings, workspace.existing(paths)
    fetch = fetch_document if allow_remote_refs else None
    with project_lock(workspace.root):
        tree = WatchedTree(folder)
        machine = profile_adapter(tree, read_project(tree).profile), installed_release()
        last_run = LastRun(workspace.root, settings, named, adapter, all_remarks, machine)
        if not fetch and (said := last_run.recall(folder)):
            return Generated((), *said)
        plan = plan_project(tree, settings, paths=named, adapter=adapter, fetch=fetch)
        findings = list(findings_of(plan))
        remarks = remarks_text(findings, tree, condense=not all_remarks)
        coverage = summary(plan.enforcements)
        if write:
            apply_changes(folder, plan.changes)
        if (
            not fetch
            and len(plan.lowered.models) >= WORTH_REMEMBERING
            and _would_say_the_same(plan)
        ):
            lasting = [finding for finding in findings if not rule_of(finding).said_once]
            again = remarks_text(lasting, tree, condense=not all_remarks)
            last_run.remember(tree, plan.changes, [again, coverage])
    return Generated(plan.changes, remarks, coverage)


def plan_project(
    tree: FileTree,
    settings: Settings,
    *,
    paths: Sequence[str] = (),
    adapter: str | None = None,
    fetch: Fetch | None = None,
) -> Plan:
    """All that `dcg generate` would change in a tree, the consumers' exposures included."""

    def exposures(versions: Versions, target: Target) -> list[Entry]:
        if not (consumers := read_consumers(tree, settings)):
            return []
        from dbt_contracts_gen.generation.exposures import exposure_entries

        return exposure_entries(consumers, versions, nests_meta=target.nests_meta)

    return plan_generate(
        tree, settings, paths=paths, adapter=adapter, fetch=fetch, exposures=exposures
    )


def findings_of(plan: Plan) -> Iterator[Finding]:
    for contract in plan.contracts:
        yield from contract.remarks
        yield from schema_findings(contract)
    yield from plan.findings
    installed, written = installed_release(), plan.target.dbt_version
    if not installed or plan.survey.settings.dbt_version:
        return
    # Past 1.10.8 a newer syntax only adds things, so neither direction matters.
    if min(syntax_of(installed), (1, 10, 8)) != min(written, (1, 10, 8)):
        ours, theirs = release_text(written), release_text(installed)
        message = f"the YAML is written for dbt {ours}, and dbt {theirs} is installed here"
        fix = f"to change over, set `dbt_version: {theirs}` in dcg.yml"
        yield OTHER_DBT_RELEASE.finding(message, fix)


def _would_say_the_same(plan: Plan) -> bool:
    """Whether the next run's remarks are this one's: none is about a file that changes."""
    changed = {change.path for change in plan.changes}
    return not any(f.location and f.location.file in changed for f in plan.findings)
