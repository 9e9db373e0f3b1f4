"""The manifest that dbt would make of the YAML entries that we generate."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.manifest_nodes import Node
from dbt_contracts_gen.sql.ref_text import as_rendered

Entry = dict[str, Any]


def manifest_of_entries(
    entries: Iterable[tuple[Entry, Entry | None]], project: str, adapter: str | None
) -> Manifest:
    """Each entry comes with its source, if it is a source's table."""
    nodes = [
        node for entry, source in entries for node in _nodes(as_rendered(entry), source, project)
    ]
    decoded = msgspec.json.decode(msgspec.json.encode(nodes), type=list[Node])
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
        yield from _tests(whole, None, key)
        for column in columns:
            yield from _tests(column, column["name"], key)


def _tests(holder: Entry, column: str | None, tested: str) -> Iterator[Entry]:
    for test in holder.get("data_tests", ()):
        for macro, body in test.items():
            yield {
                "unique_id": f"test.{tested}.{body['name']}",
                "name": body["name"],
                "resource_type": "test",
                "attached_node": tested,
                "column_name": column,
                "config": body.get("config"),
                "test_metadata": {"name": macro, "kwargs": body.get("arguments")},
            }
