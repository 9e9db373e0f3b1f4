"""What the user wrote keeps its effect, as real dbt sees it before and after adoption."""

import pytest

from tests.merge.orders import FIELDS, SQL, contract, generate_twice
from tests.support.projects import artifact, dbt, make_project, query

SCHEMA = """
version: 2
groups:
  - name: sales
    owner: {name: Sales}
models:
  - name: orders
    description: '{{ doc("orders") }}'
    deprecation_date: 2090-01-01T00:00:00Z
    config:
      materialized: table
      group: sales
      tags: mine
      meta: {owner: ops}
    constraints:
      - type: check
        expression: id > 0
    data_tests:
      - has_rows:
          arguments:
            other: "{{ ref('plain') }}"
    columns:
      - name: id
        description: '{{ doc("id") }}'
        constraints:
          - type: primary_key
        config:
          meta: {checked: yes, since: 2024-01-01, rate: 1.50}
        data_tests: [unique]
      - name: amount  # out of the contract's order
        data_tests:
          - not_null:
              config:
                where: "id > {{ var('low', 0) }}"
      - name: STATUS
        description: In another case.
        data_tests:
          - accepted_values:
              arguments: {values: [paid, open]}

  - name: aliased
    access: protected
    meta: {tier: 1}
    config: {alias: known_table}
    tests:
      - not_null:
          column_name: amount

  - name: versioned
    latest_version: 1
    columns:
      - {name: id, data_type: int, data_tests: [not_null]}
      - {name: status, data_type: text, description: Shared.}
      - {name: amount, data_type: bigint}
    versions:
      - v: 1
      - v: 2
        columns:
          - {include: all, exclude: [amount]}

  - name: plain
    columns:
      - {name: id, data_type: int, description: Mine., tests: [unique]}
"""
SHORT = {name: FIELDS[name] for name in ("id", "status")}
SHORT_SQL = "select 1 as id, 'open' as status"
FILES = {
    "models/schema.yml": SCHEMA,
    "models/docs.md": "{% docs orders %}All orders.{% enddocs %}{% docs id %}Ours.{% enddocs %}",
    "models/reader.sql": "select * from {{ ref('orders') }}",
    "models/versioned_v2.sql": SHORT_SQL,
    "macros/has_rows.sql": (
        "{% test has_rows(model, other) %}"
        "select 1 from {{ other }} where not exists (select 1 from {{ model }}){% endtest %}"
    ),
} | {f"models/{name}.sql": SQL for name in ("orders", "aliased", "versioned_v1", "plain")}
CONTRACTS = {
    "contracts/orders.yaml": contract(
        FIELDS,
        primaryKey=["id"],
        tags=["gold"],
        keys={"rules": [{"expression": "amount < 9", "severity": "warn"}]},
    ),
    "contracts/aliased_1.yaml": contract(name="aliased"),
    "contracts/aliased_2.yaml": contract(SHORT, name="aliased", version="2.0.0"),
    "contracts/versioned_1.yaml": contract(name="versioned"),
    "contracts/versioned_2.yaml": contract(SHORT, name="versioned", version="2.0.0"),
    "contracts/plain.yaml": contract(name="plain", keys={"versioned": False}),
}


@pytest.fixture(scope="module")
def adopted(tmp_path_factory):
    root = make_project(tmp_path_factory.mktemp("adopted"), FILES)
    dbt(root, "parse")
    before = artifact(root, "manifest")["nodes"]
    generate_twice(make_project(root, CONTRACTS))
    dbt(root, "build")
    return root, before, artifact(root, "manifest")["nodes"]


def tests_on(nodes, model):
    return [
        (node["test_metadata"]["name"], node["column_name"], node["config"]["where"])
        for node in nodes.values()
        if node.get("attached_node") == f"model.shop.{model}"
    ]


tests_on.__test__ = False


def test_tables_keep_their_names_and_refs_still_work(adopted):
    root, before, after = adopted
    models = [nodes.values() for nodes in (before, after)]
    old, new = ({n["alias"] for n in nodes if n["resource_type"] == "model"} for nodes in models)
    assert new == old | {"aliased_v2"}
    assert query(root, "select * from reader") == [(1, "open", 5)]


def test_descriptions_and_doc_blocks_stay_and_the_contract_fills_the_gaps(adopted):
    orders = adopted[2]["model.shop.orders.v1"]
    assert orders["description"] == "All orders."
    assert {name: column["description"] for name, column in orders["columns"].items()} == {
        "id": "Ours.",
        "status": "In another case.",
        "amount": "In cents.",
    }
    assert adopted[2]["model.shop.versioned.v2"]["columns"]["status"]["description"] == "Shared."
    assert adopted[2]["model.shop.plain"]["columns"]["id"]["description"] == "Mine."


def test_meta_tags_group_access_and_date_stay(adopted):
    _, before, after = adopted
    old, new = before["model.shop.orders"], after["model.shop.orders.v1"]
    assert new["columns"]["id"]["meta"] == old["columns"]["id"]["meta"]
    assert sorted(new["tags"]) == ["gold", "mine"]
    for key in ("group", "deprecation_date"):
        assert new[key] == old[key]
    assert new["meta"]["owner"] == "ops"
    aliased = after["model.shop.aliased.v1"]
    assert (aliased["access"], aliased["meta"]["tier"]) == ("protected", 1)


def test_constraints_stay(adopted):
    orders = adopted[2]["model.shop.orders.v1"]
    assert "id > 0" in [constraint["expression"] for constraint in orders["constraints"]]
    assert [c["type"] for c in orders["columns"]["id"]["constraints"]].count("primary_key") == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("orders", "orders.v1"),
        ("aliased", "aliased.v1"),
        ("versioned.v2", "versioned.v2"),
        ("plain", "plain"),
    ],
)
def test_each_of_the_users_tests_still_runs_once(adopted, old, new):
    _, before, after = adopted
    found = [
        (kind, column and column.lower(), where) for kind, column, where in tests_on(after, new)
    ]
    assert tests_on(before, old)
    for kind, column, where in tests_on(before, old):
        assert found.count((kind, column and column.lower(), where)) == 1


def test_a_test_on_a_dropped_column_stays_with_the_version_that_has_it(adopted):
    assert ("not_null", None, None) in tests_on(adopted[2], "aliased.v1")
    assert ("not_null", None, None) not in tests_on(adopted[2], "aliased.v2")


def test_the_table_has_the_contracts_column_order(adopted):
    assert [row[0] for row in query(adopted[0], "describe orders")] == list(FIELDS)
