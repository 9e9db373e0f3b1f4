"""A project of many contracts, with a manifest and runs, made without dbt."""

import json
from datetime import datetime, timedelta, timezone

from tests.support.artifacts import measured, write_artifact
from tests.support.projects import make_project

COLUMNS = 12


def make_large_project(root, size, days=1):
    """Each table reads the one at half its number. Every 50th fails."""
    names = [f"table_{number}" for number in range(size)]
    files = {f"contracts/{name}.json": _contract(n, name) for n, name in enumerate(names)}
    files |= {f"models/{name}.sql": "select 1" for name in names}
    nodes = {
        f"model.shop.{name}.v1": {
            "unique_id": f"model.shop.{name}.v1",
            "resource_type": "model",
            "package_name": "shop",
            "name": name,
            "version": 1,
            "latest_version": 1,
            "depends_on": {"nodes": [f"model.shop.table_{n // 2}.v1"] if n else []},
        }
        for n, name in enumerate(names)
    }
    schema = "https://schemas.getdbt.com/dbt/manifest/v12.json"
    manifest = {"metadata": {"dbt_schema_version": schema, "project_name": "shop"}, "nodes": nodes}
    files |= {"target/manifest.json": json.dumps(manifest), "dcg.yml": "dbt_version: '1.11'"}
    make_project(root, files)
    results = [result for n, name in enumerate(names) for result in _results(n, name)]
    for back in range(days):
        at = datetime.now(timezone.utc) - timedelta(days=back)
        write_artifact(root / f"runs/{back}.json", "run-results", at, results=results)
    return root


def _contract(number, name):
    fields = {
        f"t{number}_field_{index}": {
            "type": "text",
            "description": f"Field {index} of {name}.",
            "required": index < COLUMNS // 2,
        }
        for index in range(COLUMNS)
    }
    info = {"title": f"Table {number}", "version": "1.0.0", "owner": f"Team {number % 40}"}
    return json.dumps(
        {
            "dataContractSpecification": "1.2.1",
            "id": name,
            "info": info | {"domain": f"domain {number % 10}"},
            "models": {name: {"fields": fields}},
        }
    )


def _results(number, name):
    yield {"unique_id": f"model.shop.{name}.v1", "status": "success"} | measured(1000 + number)
    for index in range(COLUMNS // 2):
        status = "fail" if number % 50 == index == 0 else "pass"
        test = f"test.shop.{name}_v1_t{number}_field_{index}_not_null.0a1b2c3d4e"
        yield {"unique_id": test, "status": status}
