"""`dcg impact`: who reads a table or a column, and where it comes from."""

from collections.abc import Sequence
from pathlib import Path

from dbt_contracts_gen.dbt_project.manifest import read_manifest
from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.impact.upstream import UpstreamTracer
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError, suggest
from dbt_contracts_gen.model.graph import Graph, Node
from dbt_contracts_gen.model.impact import Impact, Upstream
from dbt_contracts_gen.project.project import Project


def analyse(project: Project, others: Sequence[Path]) -> Analysis:
    given = map(read_manifest, others)
    return project.analysis(
        project.manifest_if_dbt, [*project.other_projects, *given], subscribers=project.subscribers
    )


def impacts(subject: str, analysis: Analysis) -> list[Impact]:
    return [analysis.impact(node, column) for node, column in _meant(subject, analysis)]


def upstream(subject: str, analysis: Analysis, contracts: Sequence[Contract]) -> list[Upstream]:
    tables = (table for contract in contracts for table in contract.interfaces)
    nodes = (analysis.graph.nearest(table.name, table.version) for table in tables)
    tracer = UpstreamTracer(analysis.lineage, frozenset(node.id for node in nodes if node))
    return [tracer.trace(node, column) for node, column in _meant(subject, analysis)]


def _meant(subject: str, analysis: Analysis) -> list[tuple[Node, str | None]]:
    """Without a version, every version that has the column."""
    nodes, column = _split(subject, analysis.graph)
    if not column:
        return [(node, None) for node in nodes]
    tracer, names = (
        UpstreamTracer(analysis.lineage),
        {column.lower(), column.lower().split(".")[0].rstrip("[]")},
    )
    found = []
    for node in nodes:
        answers = {tracer.has(node, name) for name in names}
        if True in answers or (None in answers and not (node.enforced and node.columns)):
            found.append(node)
    if not found:
        results = (analysis.lineage.of(node).result for node in nodes if not node.enforced)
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
