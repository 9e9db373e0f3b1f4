"""Policy and consumers as `lint`, `audit` and `baseline` see them: all from the working tree."""

import posixpath
from collections.abc import Collection, Sequence
from datetime import date

from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE, read_project
from dbt_contracts_gen.governance.consumers import read_consumers
from dbt_contracts_gen.governance.policy import read_baseline, read_standards
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.graph import Graph
from dbt_contracts_gen.model.standards import Standards
from dbt_contracts_gen.policy.minimum import shortfalls
from dbt_contracts_gen.policy.needs import offers_of, unknown_reads, unmet_needs
from dbt_contracts_gen.project.workspace import Workspace
from dbt_contracts_gen.rules import Context, judge
from dbt_contracts_gen.system.files import FileTree, Folder

PII_LINEAGE = "pii-lineage"


def lint_findings(
    workspace: Workspace, contracts: Sequence[Contract], today: date, *, is_whole: bool
) -> list[Finding]:
    """`is_whole` says that these are all of the project's contracts."""
    tree, context = workspace.tree, Context(today)
    found = violations(read_standards(tree, workspace.settings), contracts, tree, context)
    excused = read_baseline(tree) if found else frozenset()
    findings = [finding for finding in found if finding.fingerprint not in excused]
    if consumers := read_consumers(tree, workspace.settings):
        offers = offers_of(contracts, is_whole=is_whole)
        findings += judge(unmet_needs(consumers, offers), context)
        if is_whole:
            findings += judge(unknown_reads(consumers, offers, table_names(tree)), context)
    return findings


def violations(
    standards: Standards,
    contracts: Sequence[Contract],
    disk: Folder,
    context: Context,
    graph: Graph | None = None,
) -> list[Finding]:
    """Everything that falls short of the policy. PII is traced only when there is a graph."""
    findings = shortfalls(contracts, standards, context)
    if standards.plugins:
        from dbt_contracts_gen.governance.plugins import plugin_findings

        findings += plugin_findings(standards.plugins, contracts, disk.root)
    if graph and PII_LINEAGE in standards.require:
        from dbt_contracts_gen.impact.pii import unmarked_pii

        findings += judge(unmarked_pii(graph), context)
    return findings


def table_names(tree: FileTree) -> Collection[str] | None:
    """What a `ref()` may name, as far as file names tell. None outside a dbt project."""
    if tree.read(PROJECT_FILE) is None:
        return None
    project = read_project(tree)
    folders = (*project.model_paths, *project.seed_paths, *project.snapshot_paths)
    files = project.files(tree, folders, ".sql", ".py", ".csv")
    stems = {posixpath.splitext(posixpath.basename(file))[0] for file in files}
    versioned = (stem.rpartition("_v") for stem in stems)
    return stems | {name for name, _, version in versioned if name and version.isdigit()}
