"""Where a project falls short of its policy, or of what its consumers need."""

from collections.abc import Collection, Sequence
from datetime import date

from dbt_contracts_gen.governance.baseline import read_baseline
from dbt_contracts_gen.governance.plugins import plugin_findings
from dbt_contracts_gen.impact.pii import unmarked_pii
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.graph import Graph
from dbt_contracts_gen.model.policy import Policy
from dbt_contracts_gen.policy.minimum import shortfalls
from dbt_contracts_gen.policy.needs import published_versions, unknown_reads, unmet_needs
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.rules import Context, judge
from dbt_contracts_gen.system.files import Folder, stem_of

PII_LINEAGE = "pii-lineage"


def lint_findings(
    project: Project, contracts: Sequence[Contract], today: date, *, is_whole: bool
) -> list[Finding]:
    """`is_whole` says that these are all of the project's contracts."""
    tree, context = project.disk, Context(today)
    found = violations(project.policy, contracts, tree, context)
    excused = read_baseline(tree) if found else frozenset()
    findings = [finding for finding in found if finding.fingerprint not in excused]
    if consumers := project.consumers:
        published = published_versions(contracts, project.latest_in_dbt, is_whole=is_whole)
        findings += judge(unmet_needs(consumers, published), context)
        if is_whole:
            findings += judge(unknown_reads(consumers, published, table_names(project)), context)
    return findings


def violations(
    policy: Policy,
    contracts: Sequence[Contract],
    disk: Folder,
    context: Context,
    graph: Graph | None = None,
) -> list[Finding]:
    """Everything that falls short of the policy. PII is traced only when there is a graph."""
    findings = shortfalls(contracts, policy, context)
    if policy.plugins:
        findings += plugin_findings(policy.plugins, contracts, disk.root)
    if graph and PII_LINEAGE in policy.require:
        findings += judge(unmarked_pii(graph), context)
    return findings


def table_names(project: Project) -> Collection[str] | None:
    """What a `ref()` may name, as far as file names tell. None outside a dbt project."""
    if not project.is_dbt:
        return None
    layout = project.layout
    folders = (*layout.model_paths, *layout.seed_paths, *layout.snapshot_paths)
    stems = set(map(stem_of, layout.files(project.tree, folders, ".sql", ".py", ".csv")))
    versioned = (stem.rpartition("_v") for stem in stems)
    return stems | {name for name, _, version in versioned if name and version.isdigit()}
