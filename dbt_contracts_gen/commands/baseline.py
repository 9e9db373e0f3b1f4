"""`dcg baseline`: excuse what falls short of policy today, so that only new faults block."""

from datetime import date
from pathlib import Path

from msgspec import Struct

from dbt_contracts_gen.contracts.reading import read_contracts
from dbt_contracts_gen.governance.policy import BASELINE_FILE, read_baseline, read_standards
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.project.project_graph import graph_of, manifest_for
from dbt_contracts_gen.project.standards import PII_LINEAGE, violations
from dbt_contracts_gen.project.workspace import open_workspace
from dbt_contracts_gen.rules import Context
from dbt_contracts_gen.system.pending import FileChange, PendingTree
from dbt_contracts_gen.system.writing import apply_changes, project_lock
from dbt_contracts_gen.yamlio.splice.writer import Writer

_HEADER = "# What fell short of policy when it was adopted. Written by `dcg baseline`.\n"


class Baseline(Struct, frozen=True):
    excused: int
    changes: tuple[FileChange, ...]


def baseline(
    project_dir: Path | None, manifest_file: Path | None, *, prune: bool, write: bool
) -> Baseline:
    """With `prune`, what has been fixed goes and nothing is added."""
    workspace = open_workspace(project_dir, need_project=False)
    tree, settings = workspace.tree, workspace.settings
    standards = read_standards(tree, settings)
    contracts = read_contracts(tree, settings.contract_paths)
    graph = None
    if PII_LINEAGE in standards.require:
        graph = graph_of(manifest_for(tree.root, manifest_file), tree)
    with project_lock(tree.root):
        kept = read_baseline(tree) if prune else None
        # No rule of the policy depends on the day.
        found = violations(standards, contracts, tree, Context(date.min), graph)
        excused = {
            (finding.subject or finding.facts[0], finding.rule, finding.fingerprint)
            for finding in found
            if finding.severity is Severity.ERROR and (kept is None or finding.fingerprint in kept)
        }
        keys = "subject", "rule", "fingerprint"
        entries = [dict(zip(keys, entry, strict=True)) for entry in sorted(excused)]
        pending = PendingTree(tree)
        if entries:
            document = Writer().document({"format": 1, "findings": entries})
            pending.write(BASELINE_FILE, _HEADER + document)
        else:
            pending.delete(BASELINE_FILE)
        if write:
            apply_changes(tree, pending.changes())
    return Baseline(len(entries), pending.changes())
