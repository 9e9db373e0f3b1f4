"""A contract for a table that someone else loads, and example rows as a fixture."""

from tests.support.projects import artifact, dbt, dcg
from tests.support.warehouses import results, sql, warehouse_project

CONTRACT = """
    dataContractSpecification: 1.2.1
    id: NAME
    info: {title: NAME, version: 1.0.0}
    config:
      dbt:
        source: {name: shop, schema: main, staging: true}
    models:
      NAME:
        fields:
          id: {type: long, primaryKey: true}
          order: {type: decimal}
          loaded_at: {type: timestamp}
        examples:
          - {id: 1, order: 2.50}
    servicelevels:
      freshness: {threshold: 6h, timestampField: NAME.loaded_at}
"""
UNIT_TEST = """
    unit_tests:
      - name: reads_the_examples
        model: stg_shop__kept
        given: [{input: "source('shop', 'kept')", format: csv, fixture: source_shop_kept_examples}]
        expect: {rows: [{id: 1}]}
"""
TABLES = {
    "kept": ('id bigint, "order" decimal(9,2), extra text', "1, 1, 'x'", 1),
    "renamed": ("id bigint, amount decimal(9,2)", "1, 1", 1),
    "retyped": ('id text, "order" decimal(9,2)', "'1', 1", 1),
    "stale": ('id bigint, "order" decimal(9,2)', "null, 1", 7),
}


def test_a_source_is_tested_for_shape_rows_and_freshness(tmp_path):
    files = {f"contracts/{name}.yaml": CONTRACT.replace("NAME", name) for name in TABLES}
    root = warehouse_project(tmp_path, files | {"models/unit.yml": UNIT_TEST})
    for name, (columns, row, age) in TABLES.items():
        sql(root, f"create table main.{name} ({columns}, loaded_at timestamptz)")
        sql(root, f"insert into main.{name} values ({row}, now() - interval '{age} hours')")
    dcg(root, "generate")

    log = dbt(root, "build", expect=1).stdout
    outcome = {name: result["status"] for name, result in results(root).items()}
    assert {name for name, status in outcome.items() if status in ("fail", "error")} == {
        "source_shop_renamed_columns",
        "source_shop_retyped_columns",
        "source_shop_stale_id_not_null",
    }
    assert "order is missing" in log
    assert "deprecat" not in log.lower()
    assert sql(root, "select id from main.stg_shop__kept") == [(1,)]

    dbt(root, "source", "freshness", expect=1)
    late = [r["unique_id"] for r in artifact(root, "sources")["results"] if r["status"] != "pass"]
    assert late == ["source.shop.shop.stale"]
