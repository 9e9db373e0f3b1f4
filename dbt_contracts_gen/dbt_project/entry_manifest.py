"""The manifest that dbt would make of some YAML entries."""

import json
from collections.abc import Iterable, Iterator

import msgspec

from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_nodes import ManifestNode
from dbt_contracts_gen.dbt_project.written_tests import read_test, tests_on
from dbt_contracts_gen.model.escaping import as_rendered
from dbt_contracts_gen.yamlio.data import Entry, children


def manifest_of_entries(
    entries: Iterable[tuple[Entry, Entry | None]], project: str, adapter: str | None
) -> Manifest:
    """Each entry comes with its source, if it is a source's table."""
    nodes = [
        node for entry, source in entries for node in _nodes(as_rendered(entry), source, project)
    ]
    decoded = msgspec.json.decode(json.dumps(nodes), type=list[ManifestNode])
    return Manifest(
        project,
        adapter,
        nodes={node.unique_id: node for node in decoded if not node.source_name},
        sources={node.unique_id: node for node in decoded if node.source_name},
    )


def _nodes(entry: Entry, source: Entry | None, project: str) -> Iterator[Entry]:
    for version in entry.get("versions") or [{}]:
        whole = entry | version
        key = f"{source['name'] if source else ''}.{entry['name']}.{version.get('v')}"
        columns = whole.get("columns", [])
        yield {
            "unique_id": key,
            "name": entry["name"],
            "resource_type": "source" if source else "model",
            "source_name": source and source["name"],
            "package_name": project,
            "version": version.get("v"),
            "latest_version": entry.get("latest_version"),
            "deprecation_date": whole.get("deprecation_date"),
            "config": entry.get("config", {}) | version.get("config", {}),
            "constraints": whole.get("constraints"),
            "columns": {column["name"]: column for column in columns},
        }
        yield from test_nodes(whole, key)


def test_nodes(entry: Entry, tested: str) -> Iterator[Entry]:
    """The generic tests on a table and on its columns. `tested` is the table's id."""
    holders = ((None, entry), *((c.get("name"), c) for c in children(entry, "columns")))
    tests = (read_test(test, column) for column, holder in holders for test in tests_on(holder))
    for number, test in enumerate(tests):
        settings = {key: test.config.get(key) for key in ("severity", "where", "error_if")}
        yield {
            "unique_id": f"test.{tested}.{number}",
            "name": test.name or test.kind,
            "resource_type": "test",
            "attached_node": tested,
            "column_name": test.column,
            "config": {key: str(value) for key, value in settings.items() if value}
            | {"enabled": test.config.get("enabled") is not False},
            "test_metadata": {"name": test.kind.rpartition(".")[2], "kwargs": test.arguments},
        }
