"""`dcg lint`: is each contract valid, and could it be generated?"""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from dbt_contracts_gen.adapters import DEFAULT_ADAPTER, find_adapter
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.reading import contract_files, interpret, load_contract_file
from dbt_contracts_gen.contracts.schema import schema_findings
from dbt_contracts_gen.generation.lowered import Target
from dbt_contracts_gen.generation.lowering import lower, refuse_clashes
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.interface import Role
from dbt_contracts_gen.model.project import ProjectFacts
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.project.reporting import build_report
from dbt_contracts_gen.project.standards import lint_findings
from dbt_contracts_gen.project.workspace import open_workspace
from dbt_contracts_gen.rules.generate.reference_unresolved import REFERENCE_UNRESOLVED
from dbt_contracts_gen.rules.lint.contract_unusable import CONTRACT_UNUSABLE
from dbt_contracts_gen.settings import Settings
from dbt_contracts_gen.system.http import fetch_document


def lint(
    paths: Sequence[Path], project_dir: Path | None, today: date, *, allow_remote_refs: bool = False
) -> Report:
    workspace = open_workspace(project_dir, need_project=False)
    tree, settings = workspace.tree, workspace.settings
    named = workspace.existing(paths)
    documents = Documents(tree, fetch_document if allow_remote_refs else None)
    findings: list[Finding] = []
    contracts: list[Contract] = []
    count = 0
    for file in contract_files(tree, named or settings.contract_paths):
        # Text that cannot be loaded ends the run: we could not look at it.
        if loaded := load_contract_file(tree, file):
            count += 1
            faults = schema_findings(loaded)
            try:
                contracts.append(interpret(loaded, documents))
                findings += _generating(contracts[-1], settings)
            except DcgError as error:
                if error.at not in (fault.location for fault in faults):
                    findings.append(_unusable(error))
            findings += faults
    if not count:
        places = ", ".join(named or settings.contract_paths)
        fix = "name a contract file, or set `contracts` in dcg.yml"
        raise DcgError(f"there is no contract in {places}", fix)
    if not named:
        try:
            refuse_clashes(contracts)
        except DcgError as error:
            findings.append(_unusable(error))
    is_whole = not named and len(contracts) == count
    findings += lint_findings(workspace, contracts, today, is_whole=is_whole)
    notes = [f"Read {counted(count, 'contract')}."]
    return build_report("lint", dict.fromkeys(findings), tree, notes=notes)


def _generating(contract: Contract, settings: Settings) -> Iterator[Finding]:
    """What `generate` would say, leaving out what depends on the rest of the project."""
    yield from contract.remarks
    if any(table.role is Role.TOPIC for table in contract.interfaces):
        return
    servers = (server.type for server in contract.servers if find_adapter(server.type))
    target = Target(settings.adapter or next(servers, DEFAULT_ADAPTER))
    for remark in lower([contract], ProjectFacts(), target, settings.generate).remarks:
        if remark.rule != REFERENCE_UNRESOLVED.id and remark.severity is not Severity.INFO:
            yield remark


def _unusable(error: DcgError) -> Finding:
    return CONTRACT_UNUSABLE.finding(error.cause, error.fix, error.at)
