"""`dcg registry`: ask a schema registry before a merge, and register after it."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.model.wire import Mode
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.project.selection import chosen_contracts
from dbt_contracts_gen.reports.building import build_report
from dbt_contracts_gen.rules.topic.registry_mode_differs import REGISTRY_MODE_DIFFERS
from dbt_contracts_gen.rules.topic.registry_refused import REGISTRY_REFUSED
from dbt_contracts_gen.settings import SETTINGS_FILE
from dbt_contracts_gen.topics.registry import Registry, SchemaRefusal


def check_schemas(project_dir: Path | None, paths: Sequence[Path], url: str) -> Report:
    project = Project.open(project_dir, need_dbt=False)
    registry, findings, notes = Registry(url), [], []
    for subject, contract in _subjects(project, paths).items():
        wanted = project.settings.registry.mode_of(contract.file)
        verdict = registry.check(subject, contract)
        if verdict is False:
            notes.append(f"{subject} is new to the registry")
            continue
        mode = registry.mode(subject) or registry.default_mode()
        if isinstance(verdict, SchemaRefusal):
            findings.append(_refused(subject, contract, verdict))
        else:
            notes.append(f"{subject} is compatible under {mode}")
        if mode != wanted.value:
            message = f"the registry holds {subject} to {mode}, and this project to {wanted.value}"
            fix = "`dcg registry publish` sets the project's mode"
            at = Location(contract.file)
            findings.append(REGISTRY_MODE_DIFFERS.finding(message, fix, at))
    return build_report("registry check", findings, project.disk, notes=notes)


def publish_schemas(
    project_dir: Path | None, paths: Sequence[Path], url: str, *, dry_run: bool
) -> Report:
    project = Project.open(project_dir, need_dbt=False)
    registry, findings, notes = Registry(url), [], []
    for subject, contract in _subjects(project, paths).items():
        mode = project.settings.registry.mode_of(contract.file)
        outcome = _publish(registry, subject, contract, mode, dry_run)
        if isinstance(outcome, SchemaRefusal):
            findings.append(_refused(subject, contract, outcome))
        else:
            notes.append(f"{subject}: {outcome}")
    return build_report("registry publish", findings, project.disk, notes=notes)


def _publish(
    registry: Registry, subject: str, contract: Contract, mode: Mode, dry_run: bool
) -> SchemaRefusal | str:
    former, version = registry.mode(subject), registry.version_of(subject, contract)
    sets_mode = former != mode.value
    done = [f"{'would set' if dry_run else 'set'} the mode to {mode.value}"] if sets_mode else []
    if sets_mode and not dry_run:
        registry.set_mode(subject, mode)
    if version is not None:
        return ", ".join([*done, f"already registered as version {version}"])
    if dry_run:
        # The registry can only be asked under the mode that it has now.
        verdict = sets_mode or registry.check(subject, contract)
        return (
            verdict if isinstance(verdict, SchemaRefusal) else ", ".join([*done, "would register"])
        )
    outcome = registry.register(subject, contract)
    if not isinstance(outcome, SchemaRefusal):
        return ", ".join([*done, f"registered with id {outcome}"])
    if sets_mode:
        registry.set_mode(subject, former)
    return outcome


def _subjects(project: Project, paths: Sequence[Path]) -> dict[str, Contract]:
    settings = project.settings.registry
    for file in settings.schemas:
        if project.tree.read(file) is None or posixpath.normpath(file) != file:
            known = project.tree.files_under(project.settings.contract_paths[0])
            cause = f"`registry.schemas` names {file}, and there is no such file"
            raise DcgError(cause, suggest(file, known), Location(SETTINGS_FILE))
    topics = [
        contract
        for contract in chosen_contracts(project, paths)
        if contract.standard in (Standard.AVRO, Standard.JSON_SCHEMA)
    ]
    if not topics:
        fix = "name an .avsc or a JSON Schema file, or put one among the contracts"
        raise DcgError("there is no topic schema to send", fix)
    subjects: dict[str, Contract] = {}
    for contract in topics:
        subject = settings.subject_of(contract.file)
        if (other := subjects.setdefault(subject, contract)) is not contract:
            cause = f"{other.file} and {contract.file} are both the subject {subject}"
            raise DcgError(cause, "give one a `subject` under `registry.schemas` in dcg.yml")
    return subjects


def _refused(subject: str, contract: Contract, refusal: SchemaRefusal) -> Finding:
    return REGISTRY_REFUSED.finding(
        f"the registry refuses this schema for {subject}",
        "add optional fields beside the old ones, or start a new topic",
        Location(contract.file),
        model=contract.interfaces[0].name,
        details=tuple(("registry", reason) for reason in refusal.reasons),
    )
