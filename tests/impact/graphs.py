"""Small graphs, written as a manifest would hold them."""

import json
import re

from dbt_contracts_gen.dbt_project.manifest import decode_manifest
from dbt_contracts_gen.dbt_project.manifest_graph import read_graph


def model(name, sql="", *, project="shop", version=None, latest=None, parents=None, **more):
    refs = re.findall(r"ref\('(\w+)'(?:, v=(\d+))?\)", sql)
    ids = [f"model.shop.{ref}{f'.v{v}' if v else ''}" for ref, v in refs]
    return {
        "unique_id": f"model.{project}.{name}{f'.v{version}' if version else ''}",
        "resource_type": "model",
        "name": name,
        "package_name": project,
        "version": version,
        "latest_version": latest,
        "raw_code": sql,
        "refs": [{"name": ref, "version": v or None} for ref, v in refs],
        "depends_on": {"nodes": ids if parents is None else parents},
    } | more


def node(kind, name, *parents, project="shop", **more):
    return {
        "unique_id": f"{kind}.{project}.{name}",
        "resource_type": kind,
        "name": name,
        "package_name": project,
        "depends_on": {"nodes": parents},
    } | more


def manifest_of(*nodes, project="shop", adapter="duckdb"):
    schema = "https://schemas.getdbt.com/dbt/manifest/v12.json"
    metadata = {"project_name": project, "adapter_type": adapter, "dbt_schema_version": schema}
    manifest = {"metadata": metadata, "nodes": {}}
    for entry in nodes:
        kind = entry["resource_type"]
        section = "nodes" if kind in ("model", "snapshot", "seed") else f"{kind}s"
        manifest.setdefault(section, {})[entry["unique_id"]] = entry
    return json.dumps(manifest).encode()


def graph_of(*nodes, **settings):
    return read_graph(decode_manifest(manifest_of(*nodes, **settings), "manifest.json"))
