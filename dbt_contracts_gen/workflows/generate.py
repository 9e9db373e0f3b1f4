"""`dcg generate`: contracts to dbt properties, tests and macros."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dbt_contracts_gen.external.dbt_release import installed_release
from dbt_contracts_gen.external.files import apply_changes, project_lock
from dbt_contracts_gen.external.http import fetch_document
from dbt_contracts_gen.external.pending import FileChange
from dbt_contracts_gen.generate.coverage import summary
from dbt_contracts_gen.generate.plan import Plan, plan_generate
from dbt_contracts_gen.generate.target import release_text, syntax_of
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.readers.contract_schema import schema_findings
from dbt_contracts_gen.reports.remarks import remarks_text
from dbt_contracts_gen.workflows.workspace import open_workspace


@dataclass(frozen=True, slots=True)
class Generated:
    changes: tuple[FileChange, ...]
    remarks: str
    coverage: str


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
    tree = workspace.tree
    named = workspace.existing(paths) if paths else []
    fetch = fetch_document if allow_remote_refs else None
    with project_lock(workspace.root):
        plan = plan_generate(tree, workspace.settings, paths=named, adapter=adapter, fetch=fetch)
        remarks = remarks_text(findings_of(plan), tree, condense=not all_remarks)
        if write:
            apply_changes(tree, plan.changes)
    return Generated(plan.changes, remarks, summary(plan.enforcements))


def findings_of(plan: Plan) -> Iterator[Finding]:
    for contract in plan.contracts:
        yield from contract.remarks
        yield from schema_findings(contract)
    yield from plan.findings
    installed, written = installed_release(may_start_dbt=False), plan.target.dbt_version
    if not installed or plan.survey.settings.dbt_version:
        return
    # Past 1.10.8 a newer syntax only adds things, so neither direction matters.
    if min(syntax_of(installed), (1, 10, 8)) != min(written, (1, 10, 8)):
        ours, theirs = release_text(written), release_text(installed)
        message = f"the YAML is written for dbt {ours}, and dbt {theirs} is installed here"
        fix = f"to change over, set `dbt_version: {theirs}` in dcg.yml"
        yield Finding("other-dbt-release", Severity.WARNING, message, fix)
