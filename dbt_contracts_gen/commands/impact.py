"""`dcg impact`: who reads a table or a column, and where it comes from."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from dbt_contracts_gen.contracts.reading import read_contracts
from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE, read_project
from dbt_contracts_gen.dbt_project.manifest import Manifest, read_manifest
from dbt_contracts_gen.governance.consumers import read_consumers
from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.impact.upstream import UpstreamTracer
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.graph import Graph, Node
from dbt_contracts_gen.model.impact import Impact, Upstream
from dbt_contracts_gen.project.project_graph import (
    manifest_for,
    mesh_manifests,
    project_graph,
    with_listed,
)
from dbt_contracts_gen.project.workspace import Workspace, open_workspace


class Surroundings(Struct, frozen=True):
    workspace: Workspace
    manifest: Manifest
    contracts: Sequence[Contract]
    analysis: Analysis


def surroundings(
    project_dir: Path | None, manifest_file: Path | None = None, others: Sequence[Path] = ()
) -> Surroundings:
    workspace = open_workspace(project_dir, need_project=manifest_file is None)
    tree, settings = workspace.tree, workspace.settings
    manifest = manifest_for(tree.root, manifest_file)
    mesh = [read_manifest(path) for path in others]
    if not project_dir and tree.read(PROJECT_FILE) and read_project(tree).name != manifest.project:
        # The manifest is of some other project than the one that we happen to stand in.
        return Surroundings(
            workspace, manifest, (), Analysis(project_graph(manifest, None, (), mesh))
        )
    contracts = read_contracts(tree, settings.contract_paths)
    graph = project_graph(manifest, tree, contracts, [*mesh_manifests(settings, tree), *mesh])
    consumers = with_listed(read_consumers(tree, settings), contracts)
    return Surroundings(workspace, manifest, contracts, Analysis(graph, consumers))


def impacts(subject: str, around: Surroundings) -> list[Impact]:
    return [around.analysis.impact(node, column) for node, column in _meant(subject, around)]


def upstream(subject: str, around: Surroundings) -> list[Upstream]:
    tracer = _tracer(around)
    return [tracer.trace(node, column) for node, column in _meant(subject, around)]


def _tracer(around: Surroundings) -> UpstreamTracer:
    tables = (table for contract in around.contracts for table in contract.interfaces)
    nodes = (around.analysis.graph.nearest(table.name, table.version) for table in tables)
    return UpstreamTracer(around.analysis.lineage, frozenset(node.id for node in nodes if node))


def _meant(subject: str, around: Surroundings) -> list[tuple[Node, str | None]]:
    """Without a version, every version that has the column."""
    nodes, column = _split(subject, around.analysis.graph)
    if not column:
        return [(node, None) for node in nodes]
    tracer, names = _tracer(around), {column.lower(), column.lower().split(".")[0].rstrip("[]")}
    found = []
    for node in nodes:
        answers = {tracer.has(node, name) for name in names}
        if True in answers or (None in answers and not (node.enforced and node.columns)):
            found.append(node)
    if not found:
        results = (around.analysis.lineage.of(node).result for node in nodes if not node.enforced)
        known = {name for result in results for name, _ in result.columns if name}
        known.update(name for node in nodes for name in node.columns)
        table = nodes[0].label if len(nodes) == 1 else nodes[0].name
        fix = suggest(column, known) if known else "name a column that its SQL selects"
        raise DcgError(f"{table} has no column `{column}`", fix)
    return [(node, column) for node in found]


def _split(subject: str, graph: Graph) -> tuple[list[Node], str]:
    steps = subject.split(".")
    for length in (2, 1):  # a source's name has a dot in it
        name, rest = ".".join(steps[:length]), ".".join(steps[length:])
        if nodes := graph.tables.get(name):
            nodes = [node for node in nodes if node.package == nodes[0].package]
            for node in reversed(nodes):
                if node.version and f"{rest}.".startswith(f"v{node.version}."):
                    return [node], rest[len(node.version) + 2 :]
            word = rest.partition(".")[0]
            if word[:1] == "v" and word[1:].isdigit() and nodes[0].version:
                versions = ", ".join(f"v{node.version}" for node in nodes)
                raise DcgError(f"{name} has no version {word}", f"use one of: {versions}")
            return nodes, rest
    fix = suggest(steps[0], graph.tables) if graph.tables else "add a model to the project"
    raise DcgError(f"there is no model or source `{steps[0]}`", fix)
