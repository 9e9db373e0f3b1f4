import json

import pytest
import yaml

from tests.lifecycle.shop import QUERY, ROWS, dcs, odcs
from tests.support.projects import (
    CORPUS,
    artifact,
    commit_all,
    dbt,
    dcg,
    make_project,
    needs_shared,
    query,
    snapshot,
    write_files,
)

SCHEMA = """
groups:
  - name: sales
    owner: {name: Sales, email: sales@example.com}
models:
  - name: orders
    description: Every order.
    config: {access: public, group: sales, materialized: table, alias: all_orders}
    columns:
      - name: status
        description: Where it stands.
        data_tests:
          - accepted_values:
              arguments: {values: [open, paid]}
          - not_null:
              config: {where: id < 3}
      - name: id
        data_tests: [unique, not_null]
  - name: payments
    latest_version: 2
    columns:
      - name: id
        data_tests:
          - relationships:
              arguments: {to: ref('orders'), field: id}
    versions:
      - {v: 1, deprecation_date: 2090-01-01T00:00:00Z}
      - {v: 2}
exposures:
  - name: board
    type: dashboard
    owner: {name: BI}
    depends_on: [ref('payments')]
"""
MODELS = {f"models/{name}.sql": QUERY for name in ("orders", "payments_v1", "payments_v2")}
MANIFEST = ("--manifest", "target/manifest.json")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    files = MODELS | {"models/rows.sql": ROWS, "models/schema.yml": SCHEMA}
    root = make_project(tmp_path_factory.mktemp("built"), files)
    dbt(root, "run")
    dbt(root, "docs", "generate")
    return {path: content for path, content in snapshot(root).items() if "logs" not in path}


@pytest.fixture
def root(built, tmp_path):
    return write_files(tmp_path, built)


def tables(root):
    sql = "select table_name, table_type, column_name, data_type from information_schema.columns"
    return query(root, f"{sql} natural join information_schema.tables order by 1, ordinal_position")


def test_import_then_generate_then_check_passes_with_the_same_tables(root):
    commit_all(root)
    before = tables(root)
    dcg(root, "init")
    dcg(root, "import")
    assert dcg(root, "generate").stderr == ""
    dbt(root, "build")
    assert tables(root) == before
    report = json.loads(dcg(root, "check", "--base", "main", "--format", "json").stdout)
    assert {finding["severity"] for finding in report["findings"]} == {"info"}
    assert "nothing to import" in dcg(root, "import", *MANIFEST).stdout


def test_takes_public_and_exposed_models_with_their_tests_owners_and_versions(root):
    result = dcg(root, "import", "--format", "dcs", *MANIFEST)
    found = {path.name: yaml.safe_load(path.read_text()) for path in root.glob("contracts/*")}
    assert sorted(found) == ["orders.yaml", "payments_v1.yaml", "payments_v2.yaml"]
    assert found["orders.yaml"]["info"]["contact"] == {"email": "sales@example.com"}
    fields = found["orders.yaml"]["models"]["orders"]["fields"]
    assert list(fields) == ["id", "status", "amount"]
    assert (fields["id"]["required"], fields["id"]["unique"]) == (True, True)
    assert (fields["status"]["enum"], fields["status"]["description"]) == (
        ["open", "paid"],
        "Where it stands.",
    )
    assert "required" not in fields["status"] and "1 dbt test" in result.stderr
    old = found["payments_v1.yaml"]
    assert old["info"]["status"] == "deprecated"
    assert old["models"]["payments"]["fields"]["id"]["references"] == "orders.id"


@pytest.mark.parametrize("standard", ["odcs", "dcs"])
def test_imported_contracts_are_valid(root, standard):
    dcg(root, "import", "--all", "--format", standard, *MANIFEST)
    assert "no findings" in dcg(root, "lint").stdout


def test_import_without_types_says_how_to_get_them(root):
    (root / "target/catalog.json").unlink()
    before = snapshot(root)
    assert "dbt docs generate" in dcg(root, "import", *MANIFEST, expect=2).stderr
    assert "did you mean `orders`" in dcg(root, "import", "order", *MANIFEST, expect=2).stderr
    assert (
        "not a dbt catalog"
        in dcg(root, "import", *MANIFEST, "--catalog", "target/run_results.json", expect=2).stderr
    )
    assert snapshot(root) == before


def test_imports_an_avro_schema_with_no_project(tmp_path):
    schema = {"type": "record", "name": "payment", "fields": [{"name": "id", "type": "long"}]}
    dcg(write_files(tmp_path, {"payment.avsc": json.dumps(schema)}), "import", "payment.avsc")
    assert "name: id" in (tmp_path / "contracts/payment.yaml").read_text()
    dcg(tmp_path, "lint")


@needs_shared
@pytest.mark.parametrize("standard", ["odcs", "dcs"])
def test_imports_the_contracted_models_of_a_public_manifest(tmp_path, standard):
    manifest = CORPUS / "manifests/bouncer--dbt-1.12.json.gz"
    dcg(tmp_path, "import", "orders", "--manifest", manifest, "--format", standard)
    assert "error" not in dcg(tmp_path, "lint").stdout


def test_init_makes_a_project_that_builds_from_a_folder_of_contracts(tmp_path):
    write_files(tmp_path, {"given/a.yaml": dcs("orders"), "given/b.yaml": odcs("payments")})
    dcg(tmp_path, "init", "given", "--project-dir", "2 new")
    root = tmp_path / "2 new"
    dbt(root, "build", "--warn-error")
    assert {"model.project_2_new.orders.v1", "model.project_2_new.payments.v1"} <= set(
        artifact(root, "manifest")["nodes"]
    )
    dcg(root, "generate", "--check")
    assert dcg(root, "init", "--dry-run").stdout == ""


@pytest.mark.parametrize(
    "files", [{}, {"a.yaml": dcs("orders")}, {"contracts/a.yml": dcs("orders")}]
)
def test_init_finds_the_contracts_or_writes_an_example(tmp_path, files):
    before = snapshot(write_files(tmp_path, files | {".gitignore": "mine"}))
    dcg(tmp_path, "init", "--dry-run")
    assert snapshot(tmp_path) == before
    dcg(tmp_path, "init")
    assert snapshot(tmp_path).items() >= before.items()
    assert (tmp_path / "models/contracts/orders.sql").exists()
    assert "no findings" in dcg(tmp_path, "lint").stdout


def test_init_in_a_project_writes_settings_and_touches_no_model(tmp_path):
    before = snapshot(make_project(tmp_path, {"specs/a.yaml": dcs("orders")}))
    dcg(tmp_path, "init", "specs")
    after = snapshot(tmp_path)
    assert yaml.safe_load(after.pop("dcg.yml")) == {"contracts": "specs", "adapter": "duckdb"}
    assert after == before
