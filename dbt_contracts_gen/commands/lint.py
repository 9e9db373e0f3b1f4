"""`dcg lint`: is each contract valid, and could it be generated?"""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from dbt_contracts_gen.adapters import DEFAULT_ADAPTER, find_adapter, get_adapter
from dbt_contracts_gen.contracts.formats.refs import Documents
from dbt_contracts_gen.contracts.reading import contract_files, interpret, load_contract_file
from dbt_contracts_gen.contracts.releases import newer_words
from dbt_contracts_gen.contracts.schema import file_faults
from dbt_contracts_gen.generation.lowered import Target
from dbt_contracts_gen.generation.lowering import lower, refuse_clashes
from dbt_contracts_gen.health.tables import unreadable_deadlines
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.interface import Role
from dbt_contracts_gen.model.project import ProjectFacts
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.project.shortfalls import lint_findings
from dbt_contracts_gen.reports.building import build_report
from dbt_contracts_gen.rules.generate.reference_unresolved import REFERENCE_UNRESOLVED
from dbt_contracts_gen.rules.generate.type_too_small import TYPE_TOO_SMALL
from dbt_contracts_gen.rules.lint.contract_unusable import CONTRACT_UNUSABLE


def lint(
    paths: Sequence[Path], project_dir: Path | None, today: date, *, allow_remote_refs: bool = False
) -> Report:
    project = Project.open(project_dir, need_dbt=False, allow_remote_refs=allow_remote_refs)
    tree, settings, named = project.disk, project.settings, project.existing(paths)
    documents = Documents(tree, project.fetch)
    findings: list[Finding] = []
    contracts: list[Contract] = []
    count = 0
    for file in contract_files(tree, named or settings.contract_paths):
        # Text that cannot be loaded ends the run: we could not look at it.
        if loaded := load_contract_file(tree, file):
            count += 1
            faults = [*file_faults(loaded), *newer_words(loaded)]
            try:
                contracts.append(interpret(loaded, documents))
                findings += _generating(contracts[-1], project)
            except DcgError as error:
                if error.at not in (f.location for f in faults if f.severity is Severity.ERROR):
                    findings.append(_unusable(error))
            findings += faults
    if not count and (named or not project.subscriptions):
        places = ", ".join(named or settings.contract_paths)
        fix = "name a contract file, or set `contracts` in dcg.yml"
        raise DcgError(f"there is no contract in {places}", fix)
    if not named:
        try:
            refuse_clashes(contracts)
        except DcgError as error:
            findings.append(_unusable(error))
    is_whole = not named and len(contracts) == count
    findings += lint_findings(project, contracts, today, is_whole=is_whole)
    notes = [f"Read {counted(count, 'contract')}."]
    return build_report("lint", dict.fromkeys(findings), tree, notes=notes)


def _generating(contract: Contract, project: Project) -> Iterator[Finding]:
    """What `generate` would say, leaving out what depends on the rest of the project."""
    yield from contract.remarks
    yield from map(_unusable, unreadable_deadlines([contract]))
    if any(table.role is Role.TOPIC for table in contract.interfaces):
        return
    known = [name for name in project.adapters_for([contract]) if find_adapter(name)]
    for adapter in known or [project.settings.adapter or DEFAULT_ADAPTER]:
        lowered = lower([contract], ProjectFacts(), Target(adapter), project.settings.generate)
        # Where the usual table format is a narrow one, the project may have chosen another.
        left_out = [REFERENCE_UNRESOLVED.id] + [TYPE_TOO_SMALL.id] * bool(
            get_adapter(adapter).table_format
        )
        for remark in lowered.remarks:
            if remark.rule not in left_out and remark.severity is not Severity.INFO:
                yield remark


def _unusable(error: DcgError) -> Finding:
    return CONTRACT_UNUSABLE.finding(error.cause, error.fix, error.at)
