"""Join other dbt projects to ours, so that their models count as readers."""

from collections.abc import Iterable

from dbt_contracts_gen.model.graph import Graph, Node, NodeKind
from dbt_contracts_gen.model.records import replace


def joined(graph: Graph, others: Iterable[Graph]) -> Graph:
    """They reach our models by a cross-project `ref()`, or by a source with the table's name."""
    others = [other for other in others if other.project != graph.project]
    if not others:
        return graph
    nodes = dict(graph.nodes)
    tables: dict[str, list[Node]] = {}
    for node in graph.nodes.values():
        if node.kind in (NodeKind.MODEL, NodeKind.SNAPSHOT) and node.materialized != "ephemeral":
            tables.setdefault(node.address[2], []).append(node)
    for other in others:
        for node in other.nodes.values():
            is_own = node.package == other.project
            if node.id not in nodes or is_own:
                parents = _tables_behind(node, tables) if node.kind is NodeKind.SOURCE else None
                project = other.project if is_own else node.package
                nodes[node.id] = replace(node, parents=parents or node.parents, project=project)
            # Their copy of our model may date from before it had versions.
            first = next(iter(graph.tables.get(node.name, ())), None)
            if node.package == graph.project and node.id not in graph.nodes and first:
                current = graph.find(node.name, node.version)
                nodes[node.id] = replace(
                    nodes[node.id], kind=NodeKind.SOURCE, parents=(current.id,) if current else ()
                )
    loaders = [*(other.load_macros for other in others), graph.load_macros]
    return replace(
        graph,
        nodes=nodes,
        load_macros=lambda: {name: found for load in loaders for name, found in load().items()},
    )


def _tables_behind(source: Node, tables: dict[str, list[Node]]) -> tuple[str, ...]:
    """Schemas differ between targets, so a schema only tells namesakes apart."""
    named = tables.get(source.address[2], [])
    exact = [node for node in named if node.address[1] == source.address[1]]
    return tuple(node.id for node in exact or named)
