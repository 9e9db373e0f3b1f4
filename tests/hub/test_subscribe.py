import json
import re

import pytest
import yaml

from tests.support.hubs import (
    contract,
    edit_hub,
    in_hub,
    make_app,
    make_dbt_reader,
    make_reader,
    on_branch,
    release,
    report,
    rules,
)
from tests.support.projects import artifact, commit_all, dbt, dcg, git, query, snapshot

PIN = ".dcg/hub/app/orders.yml"
SOURCES = "models/contracts/_app__sources.yml"


def reads(hub, name="reader"):
    return in_hub(hub, f"projects/{name}/reads/app.json")["reads"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["orders"], "PROJECT/MODEL"),
        (["ap/orders"], "did you mean `app`"),
        (["app/ordrs"], "did you mean `orders`"),
        (["app/orders.v3"], "it has orders"),
        (["reader/orders"], "is this project"),
        (["app/orders", "--columns", "nte"], "did you mean `note`"),
        (["app/orders", "--columns", ","], "at least one column"),
        (["app/orders", "--freshness", "soon"], "not a length of time"),
        (["app/orders", "--max-null-percent", "note=many"], "not valid"),
        (["app/orders", "--as", "../up"], "cannot name a source"),
    ],
)
def test_a_wrong_subscription_writes_nothing(tmp_path, hub, app, arguments, cause):
    reader = make_reader(tmp_path)
    before = snapshot(reader), git(hub, "rev-parse", "HEAD")
    assert cause in dcg(reader, "hub", "subscribe", *arguments, expect=2).stderr
    assert (snapshot(reader), git(hub, "rev-parse", "HEAD")) == before


def test_needs_and_comments_outlive_a_new_subscription_and_a_pull(tmp_path, hub, app):
    reader = make_reader(tmp_path, "reader", "app/orders", "--columns", "id", "--freshness", "6h")
    pin = reader / PIN
    pin.write_text(pin.read_text().replace("needs:", "# Ask Ann first.\nneeds:"))
    said = dcg(reader, "hub", "subscribe", "app/orders", "--max-null-percent", "note=2.5")
    assert "does not promise note null in at most 2.5% of rows" in said.stderr
    release(app, {"contracts/orders.yaml": contract(version="1.1.0", extra="type: text")})
    dcg(reader, "hub", "pull")
    assert "# Ask Ann first.\nneeds:" in pin.read_text() and "1.1.0" in pin.read_text()
    (read,) = reads(hub)
    assert (read["columns"], read["needs"]["freshness"]) == (["id"], "6h")


def test_the_columns_come_from_lineage_and_a_publish_keeps_the_models_current(hub, app, mid):
    assert reads(hub, "mid")[0]["columns"] == ["id", "note"]
    assert "mid" not in dcg(app, "impact", "orders.total").stdout
    release(mid, {"models/sums.sql": "select sum(total) as n from {{ source('app', 'orders') }}"})
    assert "mid.sums (model, Mid)" in dcg(app, "impact", "orders.total").stdout


def test_a_model_that_lineage_cannot_read_may_read_any_column(tmp_path, hub, app):
    code = "def model(dbt, session):\n    return dbt.source('app', 'orders')\n"
    root = make_dbt_reader(tmp_path, "mid", {"models/frame.py": code})
    assert "lineage cannot tell" in dcg(root, "hub", "subscribe", "app/orders").stderr
    assert reads(hub, "mid")[0]["columns"] is None
    assert (
        "may affect: mid.frame"
        in dcg(
            on_branch(app, {"contracts/orders.yaml": contract(note=None)}), "check", expect=1
        ).stdout
    )


def test_a_source_that_the_user_wrote_is_taken_over_where_it_is(tmp_path, hub, app):
    own = """
        sources:
          - name: raw  # from the loader
            schema: landing
            tables:
              - {name: app_orders, identifier: ORDERS}
    """
    files = {
        "models/_s.yml": own,
        "models/a.sql": "select note from {{ source('raw', 'app_orders') }}",
    }
    root = make_dbt_reader(tmp_path, "mid", files)
    assert "`--source raw` if it is" in dcg(root, "hub", "subscribe", "app/orders", expect=2).stderr
    assert "reads note." in dcg(root, "hub", "subscribe", "app/orders", "--source", "raw").stdout
    dcg(root, "generate")
    text = (root / "models/_s.yml").read_text()
    (source,) = yaml.safe_load(text)["sources"]
    assert "# from the loader" in text and not (root / SOURCES).exists()
    assert (source["schema"], source["tables"][0]["identifier"]) == ("landing", "ORDERS")


def test_the_source_tests_only_what_is_read_and_goes_with_its_pin(mid):
    query(
        mid, "create schema app; create table app.orders as select 1 as id, 'a' as note, 2 as newer"
    )
    dbt(mid, "build")
    query(mid, "insert into app.orders values (1, 'b', 3)")
    assert "FAIL" in dbt(mid, "test", expect=1).stdout
    dcg(mid, "generate", "--check")
    git(mid, "rm", "--quiet", "-r", ".dcg/hub", "models/notes.sql")
    dcg(mid, "generate")
    assert not (mid / SOURCES).exists()


def test_nothing_that_a_producer_wrote_runs_in_a_subscriber(tmp_path, hub):
    sql, jinja, value = "planted()", "'{{ planted() }}'", "\"' or planted() or '\""
    check = f"{{type: sql, query: 'select {sql}', mustBe: 0}}"
    hostile = contract(
        keys=f"source: app, rules: [{{expression: '{sql}'}}]",
        note=f"type: text, description: {jinja}, quality: [{check}]",
        total=f"type: decimal, config: {{duckdbType: '{sql}', dbt: {{data_type: '{sql}'}}}}",
        odd=f"type: text, pattern: {value}, enum: [{value}, {jinja}]",
        **{f"{sql} or id": "type: text, required: true, config: {dbt: {quote: false}}"},
    )
    make_app(tmp_path, files={"contracts/orders.yaml": hostile})
    root = make_dbt_reader(tmp_path, "mid", {})
    dcg(root, "hub", "subscribe", "app/orders")
    dcg(root, "generate")
    columns = f"1 as id, 1 as total, 'a' as note, 'b' as odd, 'c' as \"{sql} or id\""
    query(root, f"create schema app; create table app.orders as select {columns}")
    dbt(root, "build", expect=1)
    results = artifact(root, "run_results")["results"]
    # Calling it would be an error. The pattern and the list are only held against the value.
    assert sorted(one["status"] for one in results) == ["fail", "pass", "pass", "pass", "warn"]


@pytest.mark.parametrize("key", ["schema", "table", "database"])
def test_an_address_that_is_sql_is_refused(tmp_path, hub, app, key):
    tables = in_hub(hub, "projects/app/tables.json")
    tables["tables"][0][key] = "x union select 1"
    edit_hub(hub, {"projects/app/tables.json": json.dumps(tables)})
    root = make_dbt_reader(tmp_path, "mid", {})
    assert "not safe in SQL" in dcg(root, "hub", "subscribe", "app/orders", expect=2).stderr


@pytest.mark.parametrize("target", ["../../../dcg.yml#/hub", "/etc/passwd", "http://127.0.0.1:1/x"])
def test_a_published_contract_can_name_no_other_file(tmp_path, hub, app, target):
    reader = make_reader(tmp_path)
    edit_hub(hub, {"projects/app/contracts/orders/1.0.0.yaml": contract(note=f"$ref: '{target}'")})
    before = snapshot(reader)
    refused = dcg(reader, "hub", "pull", expect=2).stdout
    assert "there is no file" in refused or "not fetched" in refused
    assert snapshot(reader) == before


def test_two_versions_can_be_read_side_by_side(tmp_path, hub):
    files = {"contracts/orders.yaml": contract(keys="latest: true")}
    make_app(tmp_path, files=files | {"contracts/v2.yaml": contract(version="2.0.0", keys="")})
    reader = make_reader(tmp_path, "reader", "app/orders")
    dcg(reader, "hub", "subscribe", "app/orders.v2", "--as", "orders_next")
    commit_all(reader)
    dcg(reader, "hub", "publish")
    assert [read["version"] for read in reads(hub)] == ["1", "2"]
    assert "choose with --as" in dcg(reader, "hub", "subscribe", "app/orders", expect=2).stderr
    assert report(reader, "hub", "pull", expect=0)["findings"][0]["rule"] == "upstream-new-version"


def test_subscribing_again_leaves_the_news_to_a_pull(app, mid):
    release(app, {"contracts/orders.yaml": contract(version="2.0.0", note="type: integer")})
    said = dcg(mid, "hub", "subscribe", "app/orders", "--freshness", "6h")
    assert "run `dcg hub pull`" in said.stderr
    refused = dcg(mid, "hub", "subscribe", "app/orders", "--columns", "newer", expect=2)
    assert "run `dcg hub pull`" in refused.stderr
    assert rules(report(mid, "hub", "pull", expect=1)) == ["column-retyped"]


def test_a_column_that_was_listed_by_hand_stays_listed(mid):
    pin = mid / PIN
    listing = "columns: [id, note, total]  # a dashboard reads total\n"
    pin.write_text(re.sub(r"columns:.*\n(  - .*\n)*", listing, pin.read_text()))
    before = pin.read_text()
    assert "no model reads total" in dcg(mid, "hub", "subscribe", "app/orders").stderr
    assert pin.read_text() == before and listing in before


@pytest.mark.parametrize(
    "own",
    [
        "columns: [{name: total, data_tests: [not_null]}]",
        "data_tests: [{not_null: {arguments: {column_name: total + 1}}}]",
        "config: {loaded_at_field: total}",
    ],
)
def test_a_test_of_the_users_on_the_source_reads_its_column(tmp_path, app, own):
    table = f"""{{name: orders, identifier: "{{{{ var('t', 'orders') }}}}", {own}}}"""
    files = {
        "models/_s.yml": f"sources: [{{name: app, tables: [{table}]}}]",
        "models/a.sql": "select id from {{ source('app', 'orders') }}",
    }
    root = make_dbt_reader(tmp_path, "mid", files)
    assert "reads id, total." in dcg(root, "hub", "subscribe", "app/orders").stdout
    assert "mid.app.orders (test, Mid)" in dcg(app, "impact", "orders.total").stdout


def test_a_project_that_only_subscribes_can_be_linted_and_is_told_how_to_leave(mid):
    dcg(mid, "lint")
    assert "delete projects/mid in the hub" in dcg(mid, "eject", "--no-proof").stderr


def test_a_type_that_the_subscribers_warehouse_lacks_is_left_unsaid(tmp_path, hub):
    wide = contract(total="type: decimal, precision: 70, scale: 30, minimum: 0")
    make_app(tmp_path, files={"contracts/orders.yaml": wide})
    root = make_dbt_reader(tmp_path, "mid", {})
    dcg(root, "hub", "subscribe", "app/orders", "--schema", "main", "--columns", "total")
    dcg(root, "generate", "--no-proof")
    (table,) = yaml.safe_load((root / SOURCES).read_text())["sources"][0]["tables"]
    assert [column.get("data_type") for column in table["columns"]] == ["bigint", None, "varchar"]
    query(root, "create table orders as select -1.5 as total")
    assert "FAIL 1" in dbt(root, "test", expect=1).stdout
