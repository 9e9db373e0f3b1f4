"""The graph that impact is judged on: a manifest, the contracts, and other projects."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from dbt_contracts_gen.dbt_project.layout import PROJECT_FILE, load_as_dbt_does
from dbt_contracts_gen.dbt_project.manifest import Manifest, decode_manifest, read_manifest
from dbt_contracts_gen.dbt_project.manifest_graph import read_graph
from dbt_contracts_gen.impact.mesh import joined
from dbt_contracts_gen.model.consumer import Consumer, Read
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.graph import Graph, Node, NodeKind
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.policy.needs import latest_offer, offers_of
from dbt_contracts_gen.settings import SETTINGS_FILE, Settings
from dbt_contracts_gen.system.files import FileTree, Folder, read_text


def project_graph(
    manifest: Manifest | None,
    tree: FileTree | None,
    contracts: Sequence[Contract] = (),
    others: Iterable[Manifest] = (),
) -> Graph:
    graph = graph_of(manifest, tree) if manifest else Graph("", None, {})
    graph = replace(graph, nodes={**graph.nodes, **dict(_only_in_contracts(graph, contracts))})
    return joined(graph, (graph_of(other, None) for other in others))


def graph_of(manifest: Manifest, tree: FileTree | None) -> Graph:
    text = read_text(tree, PROJECT_FILE) if tree else None
    project = load_as_dbt_does(text, PROJECT_FILE) if text else None
    variables = project.get("vars") if isinstance(project, dict) else None
    return replace(
        read_graph(manifest.data),
        project=manifest.project,
        variables=variables if isinstance(variables, dict) else {},
    )


def manifest_for(root: Path, given: Path | None) -> Manifest:
    if given:
        return read_manifest(given)
    from dbt_contracts_gen.project.manifests import project_manifest

    return project_manifest(root)


def mesh_manifests(
    settings: Settings, disk: Folder, committed: FileTree | None = None
) -> list[Manifest]:
    """A manifest that the base branch holds is read from there; CI may fetch the others."""
    found = []
    for index, path in enumerate(settings.impact.manifests):
        if not disk.holds(path):
            at = Location(SETTINGS_FILE, ("impact", "manifests", index))
            raise DcgError(f"{path} is outside the repository", "put a copy inside it", at)
        data = committed.read(path) if committed and committed is not disk else None
        found.append(decode_manifest(data, path) if data else read_manifest(disk.root / path))
    return found


def with_listed(consumers: Sequence[Consumer], contracts: Iterable[Contract]) -> list[Consumer]:
    """Those with a file, and those that only a contract's `consumers` key names."""
    known = {name.lower() for consumer in consumers for name in (consumer.name, consumer.team)}
    reads: dict[str, list[Read]] = {}
    for table in (table for contract in contracts for table in contract.interfaces):
        for name in (name for name in table.keys.consumers or () if name.lower() not in known):
            folder = "".join(char if char.isalnum() else "_" for char in name)
            reads.setdefault(folder, []).append(Read(table.name, table.version))
    return [*consumers, *(Consumer(name, name, reads=tuple(r)) for name, r in reads.items())]


def _only_in_contracts(graph: Graph, contracts: Sequence[Contract]) -> Iterator[tuple[str, Node]]:
    """A topic has no node in dbt, and without a manifest nothing has."""
    for name, offers in offers_of(contracts).items():
        latest = latest_offer(offers).table.version
        for table in (o.table for o in offers if not graph.nearest(name, o.table.version)):
            node_id = f"contract.{table.label}"
            columns = tuple(column.name.lower() for column in table.columns)
            node = Node(node_id, NodeKind.MODEL, name, graph.project, table.version, latest)
            yield node_id, replace(node, columns=columns, enforced=True)
