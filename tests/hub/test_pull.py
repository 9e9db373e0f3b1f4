import json

import pytest

from tests.support.hubs import (
    contract,
    edit_hub,
    in_hub,
    make_app,
    make_dbt_reader,
    make_reader,
    release,
    report,
    rules,
)
from tests.support.projects import dcg, snapshot, write_files


def test_a_pull_with_nothing_new_changes_nothing(tmp_path, app):
    reader = make_reader(tmp_path)
    for file in (reader / ".dcg/hub/app").iterdir():
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    before = snapshot(reader)
    assert report(reader, "hub", "pull", expect=0)["findings"] == []
    assert snapshot(reader) == before


def test_a_break_names_the_models_it_hurts_until_they_are_mended(app, mid):
    release(app, {"contracts/orders.yaml": contract(version="2.0.0", note=None, total=None)})
    before = snapshot(mid)
    text = dcg(mid, "hub", "pull", "--dry-run", expect=1).stdout
    assert "affects: notes (model): reads app.orders.note" in text
    assert snapshot(mid) == before
    found = report(mid, "hub", "pull", expect=1)
    assert [(one["column"], one["severity"]) for one in found["findings"] if one["column"]] == [
        ("note", "error"),
        ("total", "info"),
    ]
    assert rules(report(mid, "hub", "pull", expect=1)) == ["upstream-removed"]
    write_files(mid, {"models/notes.sql": "select id from {{ source('app', 'orders') }}"})
    dcg(mid, "hub", "subscribe", "app/orders")
    dcg(mid, "hub", "pull")


@pytest.mark.parametrize(
    ("edit", "rule"),
    [
        ({"note": "type: integer"}, "column-retyped"),
        ({"id": "type: bigint"}, "primary-key-changed"),
        ({"keys": "source: app, alias: orders_new"}, "table-moved"),
        ({"table": "other"}, "upstream-removed"),
    ],
)
def test_a_pull_exits_with_1_on_a_break(tmp_path, app, edit, rule):
    reader = make_reader(tmp_path)
    release(app, {"contracts/orders.yaml": contract(version="2.0.0", **edit)})
    assert rule in rules(report(reader, "hub", "pull", expect=1))


def test_a_pull_tells_of_dates_on_what_is_read(tmp_path, app):
    reader, dated = make_reader(tmp_path), "config: {dbt: {deprecation_date: 2030-01-01}}"
    edits = {
        "note": f"type: text, {dated}",
        "total": f"type: decimal, precision: 12, scale: 2, {dated}",
    }
    release(app, {"contracts/orders.yaml": contract(**edits)})
    for today, rule in (("2030-01-01", "upstream-deprecated"), ("2030-01-02", "upstream-overdue")):
        found = report(reader, "hub", "pull", "--today", today, expect=0)["findings"]
        assert [(one["rule"], one["column"]) for one in found] == [(rule, "note")]


def test_a_failure_counts_only_for_as_long_as_its_producer_says(tmp_path, hub, app):
    reader, tables = make_reader(tmp_path), in_hub(hub, "projects/app/tables.json")
    health = {"state": "fail", "last_run": "2030-01-01T05:00:00Z", "counts_until": "2030-01-03"}
    tables["tables"][0]["health"] = health
    edit_hub(hub, {"projects/app/tables.json": json.dumps(tables)})
    release(app, {"contracts/more.yaml": contract("more")})  # with no results of its own
    assert "upstream-failing" in dcg(reader, "hub", "pull", "--today", "2030-01-03").stdout
    assert "upstream-failing" not in dcg(reader, "hub", "pull", "--today", "2030-01-04").stdout


def at(schema, version="1.0.0", table="orders", **fields):
    keys = f"source: {{name: app, schema: {schema}}}"
    return {f"contracts/{table}.yaml": contract(table, version, keys, **fields)}


def test_a_lost_column_is_an_error_while_a_model_reads_it_listed_or_not(app, mid):
    sums = "select o.total, o.secret from {{ source('app', 'orders') }} as o"
    write_files(mid, {"models/sums.sql": sums})
    release(app, {"contracts/orders.yaml": contract(version="2.0.0", total=None)})
    assert rules(report(mid, "hub", "pull", expect=1)) == ["column-removed"]
    dcg(mid, "hub", "subscribe", "app/orders")
    dcg(mid, "generate")
    found = report(mid, "hub", "pull", expect=1)
    assert [(one["rule"], one["column"]) for one in found["findings"]] == [
        ("upstream-removed", "total"),
        ("upstream-unpromised", "secret"),
    ]


def test_a_move_is_an_error_until_the_users_own_source_has_followed(tmp_path, hub):
    app = make_app(tmp_path, files=at("old"))
    own = "sources: [{name: raw, schema: %s, tables: [{name: orders}]}]"
    files = {
        "models/_s.yml": own % "old",
        "models/a.sql": "select id from {{ source('raw', 'orders') }}",
    }
    root = make_dbt_reader(tmp_path, "mid", files)
    dcg(root, "hub", "subscribe", "app/orders")
    release(app, at("new"))
    for _ in range(2):
        assert "in your own YAML" in dcg(root, "hub", "pull", expect=1).stdout
    dcg(write_files(root, {"models/_s.yml": own % "new"}), "hub", "pull")
    assert report(root, "hub", "pull", expect=0)["findings"] == []


def test_a_move_only_warns_the_reader_of_a_copy(tmp_path, hub):
    app = make_app(tmp_path, files=at("old"))
    reader = make_reader(tmp_path, "reader", "app/orders", "--schema", "copy")
    release(app, at("new"))
    assert rules(report(reader, "hub", "pull", expect=0), "warning") == ["table-moved"]


def test_a_table_that_leaves_its_sources_schema_hides_no_other_break(tmp_path, hub):
    app = make_app(tmp_path, files=at("old") | at("old", table="people"))
    root = make_dbt_reader(tmp_path, "mid", {})
    for table in ("orders", "people"):
        dcg(root, "hub", "subscribe", f"app/{table}", "--columns", "note")
    release(app, at("old", "2.0.0", note=None) | at("new", table="people"))
    assert rules(report(root, "hub", "pull", expect=1)) == ["column-removed", "table-moved"]
    dcg(root, "generate", "--no-proof")
    dcg(root, "hub", "subscribe", "app/people", "--source", "crm")
    dcg(root, "hub", "pull", expect=1)
    dcg(root, "generate", "--no-proof")
    assert "schema: new" in (root / "models/contracts/_crm__sources.yml").read_text()


@pytest.mark.parametrize("text", ["{", contract(total="type: integer, minimum: ten")])
def test_one_producers_fault_hides_no_break_of_another(tmp_path, hub, app, mid, text):
    make_app(tmp_path, "other")
    dcg(mid, "hub", "subscribe", "other/orders", "--columns", "total")
    edit_hub(hub, {"projects/other/contracts/orders/1.0.0.yaml": text})
    release(app, {"contracts/orders.yaml": contract(version="2.0.0", note=None)})
    assert rules(report(mid, "hub", "pull", expect=2)) == ["column-removed", "upstream-unread"]
    dcg(mid, "generate", "--no-proof")


def test_an_alias_is_no_read_of_a_column_that_is_gone(app, mid):
    release(app, {"contracts/orders.yaml": contract(version="2.0.0", total=None)})
    dcg(mid, "hub", "pull")
    dcg(mid, "generate")
    sums = (
        "select sum(id) as total, count(*) as n from {{ source('app', 'orders') }} having n > total"
    )
    write_files(mid, {"models/sums.sql": sums})
    assert report(mid, "hub", "pull", expect=0)["findings"] == []
    write_files(mid, {"models/sums.sql": sums.replace("sum(id)", "sum(total)")})
    assert rules(report(mid, "hub", "pull", expect=1)) == ["upstream-removed"]
