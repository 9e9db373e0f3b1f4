"""Edits that change what a model gives and touch none of its SQL, through real dbt."""

import pytest
import yaml

from tests.gate.contracts import contract
from tests.gate.dbt_projects import checked
from tests.gate.test_queries import guarded, ref
from tests.support.projects import EMPTY_PROJECT, commit_all, make_project, write_files

BATCHES = {
    "materialized": "incremental",
    "on_schema_change": "fail",
    "incremental_strategy": "microbatch",
    "event_time": "id",
    "batch_size": "day",
    "begin": "2030-01-01",
}
MODELS = {
    "from_file": "select id from {{ source('raw', 'file') }}",
    "batched": "select id from {{ source('raw', 'timed') }}",
    "unbatched": "select id from {{ source('raw', 'timed') }}",
    "with_function": "select fee(1) as id",
    "retyped_seed": f"select id from {ref('retyped')}",
    "grown_seed": f"select id from {ref('grown')}",
    "shuffled_seed": f"select id from {ref('shuffled')}",
    "numbered_seed": f"select id + row_number() over () as id from {ref('shuffled')}",
    "blank_in_seed": f"select id from {ref('blank')}",
}


def files(*, edited):
    def either(before, after):
        return after if edited else before

    tables = [
        {"name": "file", "config": {"meta": {"external_location": either("a.csv", "b.csv")}}},
        {"name": "timed", "config": {"event_time": either("at", "loaded_at")}},
    ]
    types = {"retyped": either({}, {"id": "varchar"}), "grown": either({}, {"more": "varchar"})}
    properties = {
        "sources": [{"name": "raw", "tables": tables}],
        "seeds": [{"name": name, "config": {"column_types": to}} for name, to in types.items()],
        "models": [guarded(name, config=BATCHES if name == "batched" else {}) for name in MODELS],
    }
    start = f"on-run-start: create or replace macro fee(x) as x * {either(1, 2)}\n"
    return {f"models/{name}.sql": sql for name, sql in MODELS.items()} | {
        "dbt_project.yml": EMPTY_PROJECT["dbt_project.yml"] + start,
        "models/schema.yml": yaml.dump(properties),
        "contracts/orders.yaml": contract(),
        "models/orders.sql": f"select 1 as id, null as placed_at, {either(1, 2)} as amount",
        "seeds/retyped.csv": "id\n01\n",
        "seeds/grown.csv": either("id\n1\n", "id,more\r\n1,a\r\n"),
        "seeds/shuffled.csv": either("id\n1\n2\n", "id\n2\n1\n"),
        "seeds/blank.csv": either("id\n1\n2\n", "id\n1\n\n2\n"),
    }


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    root = make_project(tmp_path_factory.mktemp("inputs"), files(edited=False))
    commit_all(root)
    return checked(write_files(root, files(edited=True)), expect=0)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("from_file", "rows-changed"),
        ("batched", "rows-changed"),
        ("unbatched", None),
        ("orders", "values-changed"),  # its contract was never generated
        ("with_function", "query-unread"),
        ("retyped_seed", "values-changed"),
        ("grown_seed", None),
        ("shuffled_seed", None),
        ("numbered_seed", "values-changed"),
        ("blank_in_seed", "rows-changed"),
    ],
)
def test_the_first_finding(report, model, expected):
    rules = sorted(finding["rule"] for finding in report["findings"] if finding["model"] == model)
    assert next(iter(rules), None) == expected
