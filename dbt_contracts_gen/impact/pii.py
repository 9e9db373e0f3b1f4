"""Follow personal data from the columns that are marked to the public ones that are not."""

from collections.abc import Iterator

from dbt_contracts_gen.compare.governance import PiiReached
from dbt_contracts_gen.model.graph import Graph, Node, NodeKind
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.sql.lineage import Lineage
from dbt_contracts_gen.sql.relations import EVERY

# By node and column: the marked column that the values come from.
_Carried = dict[str, dict[str, str]]


def unmarked_pii(graph: Graph) -> Iterator[PiiReached]:
    lineage = Lineage(graph, values_only=True)
    roots = [node for node in graph.nodes.values() if not node.parents]
    carried: _Carried = {}
    for node in (*roots, *graph.descendants(node.id for node in roots)):
        has_sql = node.kind in (NodeKind.MODEL, NodeKind.SNAPSHOT)
        is_reached = has_sql and any(carried.get(parent) for parent in node.parents)
        inherited = dict(_inherited(node, lineage, carried)) if is_reached else {}
        unmarked = {name: origin for name, origin in inherited.items() if name not in node.pii}
        marked = {name: f"{node.label}.{name}" for name, is_pii in node.pii.items() if is_pii}
        carried[node.id] = unmarked | marked
        if node.public and node.package == graph.project:
            for name in sorted(unmarked.keys() - node.classified):
                yield PiiReached(
                    model=Interface(node.name, node.version),
                    at=Location(node.file) if node.file else None,
                    column=(name,),
                    origin=unmarked[name],
                )


def _inherited(node: Node, lineage: Lineage, carried: _Carried) -> Iterator[tuple[str, str]]:
    result = lineage.of(node).result
    for star in result.stars:
        passed = carried.get(star.node, {})
        yield from ((name, origin) for name, origin in passed.items() if name not in star.hidden)
    for name, origins in result.columns:
        for parent, column, certain, _ in sorted(origins):
            for source, origin in carried.get(parent, {}).items():
                if name and certain and column in (source, EVERY):
                    yield name, origin
