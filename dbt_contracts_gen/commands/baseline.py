"""`dcg baseline`: excuse what falls short of policy today, so that only new faults block."""

from datetime import date
from pathlib import Path

from msgspec import Struct

from dbt_contracts_gen.governance.baseline import BASELINE_FILE, baseline_text, read_baseline
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.project.shortfalls import PII_LINEAGE, violations
from dbt_contracts_gen.rules import Context
from dbt_contracts_gen.system.pending import FileChange


class Baseline(Struct, frozen=True):
    excused: int
    changes: tuple[FileChange, ...]


def baseline(
    project_dir: Path | None, manifest_file: Path | None, *, prune: bool, dry_run: bool
) -> Baseline:
    """With `prune`, what has been fixed goes and nothing is added."""
    project = Project.open(project_dir, need_dbt=False, manifest_file=manifest_file)
    graph = project.graph(project.manifest) if PII_LINEAGE in project.policy.require else None
    with project.editing(dry_run=dry_run) as pending:
        kept = read_baseline(project.tree) if prune else None
        # No rule of the policy depends on the day.
        found = violations(
            project.policy, project.contracts, project.disk, Context(date.min), graph
        )
        excused = {
            (finding.subject or finding.facts[0], finding.rule, finding.fingerprint)
            for finding in found
            if finding.severity is Severity.ERROR and (kept is None or finding.fingerprint in kept)
        }
        if excused:
            pending.write(BASELINE_FILE, baseline_text(excused))
        else:
            pending.delete(BASELINE_FILE)
    return Baseline(len(excused), pending.changes())
