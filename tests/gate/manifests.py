"""Small manifests in dbt's shape, for the adapters and releases that are not installed here."""

import json

from tests.gate.dbt_projects import checked, rules_in


def column(name, data_type="int", *constraints, **more):
    kinds = [{"type": kind} for kind in constraints]
    return {"name": name, "data_type": data_type, "constraints": kinds, **more}


def model(*columns, name="orders", config=None, **more):
    return {
        "unique_id": f"model.shop.{name}",
        "resource_type": "model",
        "package_name": "shop",
        "name": name,
        "alias": name,
        "database": "prod",
        "schema": "marts",
        "original_file_path": f"models\\{name}.sql",
        "patch_path": "shop://models\\schema.yml",
        "config": {"materialized": "table", "contract": {"enforced": True}} | (config or {}),
        "columns": {each["name"]: each for each in columns or [column("id")]},
    } | more


def generic(test_name, column_name=None, config=None, **kwargs):
    return {
        "unique_id": f"test.shop.{test_name}_{column_name}_{len(str((kwargs, config)))}",
        "resource_type": "test",
        "name": test_name,
        "attached_node": "model.shop.orders",
        "column_name": column_name,
        "config": config,
        "test_metadata": {"name": test_name, "kwargs": kwargs},
    }


def manifest(*nodes, adapter="duckdb", schema=12, **more):
    address = f"https://schemas.getdbt.com/dbt/manifest/v{schema}.json"
    metadata = {"dbt_schema_version": address, "project_name": "shop", "adapter_type": adapter}
    return {"metadata": metadata, "nodes": {node["unique_id"]: node for node in nodes}} | more


def written(folder, base, head):
    for side, content in (("base", base), ("head", head)):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        (folder / f"{side}.json").write_bytes(data)
    return "--base-manifest=base.json", "--head-manifest=head.json"


def rules_between(folder, base, head):
    return rules_in(checked(folder, *written(folder, base, head)))
