"""What `dcg health` reads of a run differs by warehouse: counts, and the words of an error."""

from tests.health.shop import not_passing, report, table
from tests.support.projects import artifact, dbt, dcg
from tests.support.warehouses import warehouse_project

ROWS = 'select cast(nullif(n, 2) as integer) as "Id" from (values (1), (2), (3), (4)) as t (n)'
FILES = {
    "dbt_project.yml": """
        name: shop
        profile: shop
        on-run-end: "{{ dcg_measure_tables(results) }}"
    """,
    "contracts/shop.yaml": """
        dataContractSpecification: 1.2.1
        id: shop
        info: {title: Shop, version: 1.0.0}
        models:
          plain: {fields: {Id: {type: int, config: {dbt: {quote: true}}}}}
          audited:
            config: {dbt: {audit: true}}
            fields: {Id: {type: int, minimum: 0, config: {dbt: {quote: true}}}}
          refused: {fields: {Id: {type: int, required: true, config: {dbt: {quote: true}}}}}
    """,
} | {f"models/{name}.sql": ROWS for name in ("plain", "audited", "refused")}


def test_counts_and_a_refused_null(tmp_path):
    root = warehouse_project(tmp_path, FILES)
    dcg(root, "generate")
    dbt(root, "build", expect=1)
    document = report(root)
    for name in ("plain.v1", "audited.v1"):
        found = table(document, name)
        assert (found["state"], [one["value"] for one in found["drift"]]) == ("pass", [4, 25])
    refused = ("fail", "a constraint refused the new rows")
    assert not_passing(table(document, "refused.v1"))["refused_v1_id_not_null"] == refused
    # Without the hook, the adapter's own count stands in, so it must be the same or absent.
    responses = (result["adapter_response"] for result in artifact(root, "run_results")["results"])
    assert {one.get("rows_affected", 4) for one in responses if "dcg_measured" in one} == {4}
