"""The graph that impact is judged on: a manifest, the contracts, and other projects."""

from collections.abc import Iterable, Iterator, Sequence

from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_graph import read_graph
from dbt_contracts_gen.impact.mesh import joined
from dbt_contracts_gen.model.consumer import Consumer, Read
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.graph import Graph, Node, NodeKind
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.policy.needs import PublishedVersions


def project_graph(
    own: Graph, published: PublishedVersions, others: Iterable[Manifest] = ()
) -> Graph:
    graph = replace(own, nodes={**own.nodes, **dict(_only_in_contracts(own, published))})
    return joined(graph, map(read_graph, others))


def with_listed(consumers: Sequence[Consumer], contracts: Iterable[Contract]) -> list[Consumer]:
    """Those with a file, and those that only a contract's `consumers` key names."""
    known = {name.lower() for consumer in consumers for name in (consumer.name, consumer.team)}
    reads: dict[str, list[Read]] = {}
    for table in (table for contract in contracts for table in contract.interfaces):
        for name in (name for name in table.keys.consumers or () if name.lower() not in known):
            folder = "".join(char if char.isalnum() else "_" for char in name)
            reads.setdefault(folder, []).append(Read(table.name, table.version))
    return [*consumers, *(Consumer(name, name, reads=tuple(r)) for name, r in reads.items())]


def _only_in_contracts(graph: Graph, published: PublishedVersions) -> Iterator[tuple[str, Node]]:
    """A topic has no node in dbt, and without a manifest nothing has."""
    for name, versions in published.items():
        latest = next((o.table.version for o in versions if o.is_latest), None)
        for table in (o.table for o in versions if not graph.nearest(name, o.table.version)):
            node_id = f"contract.{table.label}"
            columns = tuple(column.name.lower() for column in table.columns)
            node = Node(node_id, NodeKind.MODEL, name, graph.project, table.version, latest)
            yield node_id, replace(node, columns=columns, enforced=True)
