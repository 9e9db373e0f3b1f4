"""A small project with one contract, and made-up runs of it."""

import json
from datetime import datetime, timedelta, timezone
from uuid import uuid4

from tests.support.artifacts import measured, write_artifact
from tests.support.projects import dcg, make_project

CONTRACT = """
    dataContractSpecification: 1.2.1
    id: {name}
    info: {{title: {name}, version: 1.0.0, owner: {owner}, contact: {{email: team@example.com}}}}
    models:
      {name}:
        fields:
          id: {{type: int, required: true}}
          status: {{type: text, enum: [open, done]}}
          note: {{type: text, maxLength: 9, config: {{dbt: {{severity: warn}}}}}}
          loaded_at: {{type: timestamp}}
    servicelevels:
      availability: {{percentage: 95%}}
      freshness: {{threshold: 36h, timestampField: {name}.loaded_at}}
"""
TESTS = {
    "id": "id_not_null",
    "status": "status_accepted_values",
    "note": "note_length",
    "fresh": "loaded_at_freshness",
}
START = datetime(2020, 3, 1, tzinfo=timezone.utc)


def make_shop(root, settings="", **owners):
    contracts = {
        f"contracts/{name}.yaml": CONTRACT.format(name=name, owner=owner)
        for name, owner in (owners or {"orders": "Sales"}).items()
    }
    return make_project(root, contracts | {"dcg.yml": f"dbt_version: '1.11'\n{settings}"})


def day(number, hours=0):
    return START + timedelta(days=number - 1, hours=hours)


def ago(minutes):
    return datetime.now(timezone.utc) - timedelta(minutes=minutes)


def run(root, at, table="orders", build="success", tests="pass", counts=None, message="", **own):
    """Writes one run. A status of None leaves the node out."""
    built = {"unique_id": f"model.shop.{table}.v1", "status": build, "message": message}
    results = [built | (measured(**counts) if counts else {})] + [
        {"unique_id": f"test.shop.{table}_v1_{name}.0a1b2c3d4e", "status": own.get(key, tests)}
        for key, name in TESTS.items()
    ]
    kept = [result for result in results if result["status"]]
    path = root / f"runs/{uuid4()}.json"
    return write_artifact(path, "run-results", at, results=kept, args={"which": "build"})


def report(root, *arguments, today=None):
    when = ("--today", day(today).date()) if today else ()
    result = dcg(root, "health", *arguments, *when, "--format", "json", "--fail-on", "never")
    return json.loads(result.stdout)


def table(document, key="orders.v1"):
    return next(found for found in document["tables"] if found["table"] == key)


def not_passing(found):
    return {c["name"]: (c["state"], c["reason"]) for c in found["checks"] if c["state"] != "pass"}
