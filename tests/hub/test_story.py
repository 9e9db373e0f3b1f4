"""Three repositories and a bare hub, with real git, real dbt and one warehouse."""

import json

import duckdb

from tests.support.hubs import (
    MIGRATION,
    contract,
    in_hub,
    make_dbt_reader,
    on_branch,
    report,
    rules,
    settings,
)
from tests.support.projects import commit_all, dbt, dcg, git, query, snapshot, write_files
from tests.support.servers import serving

PROFILE = (
    "shop:\n  target: prod\n  outputs:\n    prod: {type: duckdb, path: ../dw.duckdb, schema: %s}\n"
)
GROUP = """
    groups: [{name: revenue, owner: {name: Revenue Desk, email: revenue@example.com}}]
    models: [{name: by_note, config: {group: revenue}}]
"""
BY_NOTE = "select note, sum(%s) as revenue from {{ source('mid', 'fct_orders') }} group by 1"
FCT_ORDERS = "select id, %s, note from {{ source('app', 'orders') }}"
DUE = ("--today", "2099-01-01")


def test_a_change_is_followed_and_a_version_retires_across_three_repositories(
    tmp_path, hub, monkeypatch
):
    app = write_files(tmp_path / "app", {"dcg.yml": settings("app"), "db/1.sql": MIGRATION})
    commit_all(app)
    dcg(app, "import", "db")
    commit_all(app)
    dcg(app, "hub", "publish")
    with duckdb.connect(str(tmp_path / "dw.duckdb")) as warehouse:
        warehouse.execute(
            f"create schema raw; use raw; {MIGRATION} insert into orders values (1, 5, 'a')"
        )

    files = {"models/fct_orders.sql": FCT_ORDERS % "total", "profiles.yml": PROFILE % "marts"}
    mid = make_dbt_reader(
        tmp_path, "mid", files | {"contracts/o.yaml": contract("fct_orders", keys="")}
    )
    dcg(mid, "hub", "subscribe", "app/orders", "--schema", "raw")
    dcg(mid, "generate")
    dbt(mid, "build")
    commit_all(mid)
    dcg(mid, "hub", "publish")
    (table,) = in_hub(hub, "projects/mid/tables.json")["tables"]
    assert (table["schema"], table["table"], table["health"]["state"]) == (
        "marts",
        "fct_orders",
        "pass",
    )

    files = {"models/by_note.sql": BY_NOTE % "total", "models/_.yml": GROUP}
    files["models/ids.sql"] = "select id from {{ source('mid', 'fct_orders') }}"
    last = make_dbt_reader(tmp_path, "last", files | {"profiles.yml": PROFILE % "finance"})
    dcg(last, "hub", "subscribe", "mid/fct_orders")
    dcg(last, "generate")
    dbt(last, "build")
    commit_all(last)

    on_branch(app, {"db/2.sql": "alter table orders drop column note;\n"})
    blocked = dcg(app, "check", expect=1).stdout
    assert "db/2.sql:1: error[column-removed]" in blocked
    assert "affects: last.by_note (model, Revenue Desk)" in blocked
    assert "last.ids" not in blocked
    assert "last.by_note" in dcg(app, "impact", "orders.note").stdout

    renamed = contract("fct_orders", keys="").replace("total:", "amount:")
    on_branch(
        mid, {"contracts/o.yaml": renamed, "models/fct_orders.sql": FCT_ORDERS % "total as amount"}
    )
    dcg(mid, "generate")
    assert "affects: last.by_note" in dcg(mid, "check", expect=1).stdout
    dcg(mid, "migrate", "fct_orders", "--deprecation-date", "2099-01-01")
    dcg(mid, "check")
    commit_all(mid)
    git(mid, "checkout", "--quiet", "-B", "main")
    assert "stay on fct_orders.v1 until they move: last" in dcg(mid, "promote", "fct_orders").stderr
    dbt(mid, "build")
    commit_all(mid)
    dcg(mid, "hub", "publish")

    heard = []
    with serving(lambda *sent: (heard.append(json.loads(sent[3])), (200, {}))[1]) as url:
        monkeypatch.setenv("DCG_WEBHOOK_URL", url)
        dcg(mid, "hub", "notify")
    assert [(one["subscriber"], one["event"], one["subject"]) for one in heard] == [
        ("last", "new-version", "fct_orders.v2"),
        ("last", "deprecated", "fct_orders.v1"),
    ]
    v1, v2 = report(mid, "status", expect=0)["versions"]
    assert {"last", "last.by_note"} <= {reader["name"] for reader in v1["readers"]}
    assert "last" not in {reader["name"] for reader in v2["readers"]}

    def assert_it_cannot_retire():
        before = snapshot(mid)
        assert (
            "consumer last (in the hub)"
            in dcg(mid, "retire", "fct_orders.v1", *DUE, expect=1).stdout
        )
        assert snapshot(mid) == before

    assert_it_cannot_retire()
    pulled = report(last, "hub", "pull", expect=0)
    assert rules(pulled, "warning") == ["upstream-deprecated"]
    (newer,) = (one for one in pulled["findings"] if one["rule"] == "upstream-new-version")
    hurt = next(one for one in pulled["impact"] if one["fingerprint"] == newer["fingerprint"])
    assert [reader["name"] for reader in hurt["readers"]] == ["by_note"]
    refused = dcg(last, "approve", "mid/fct_orders.v1", "--reason", "Fine", expect=2)
    assert "still reads mid/fct_orders.v1" in refused.stderr

    write_files(last, {"models/by_note.sql": BY_NOTE % "amount"})
    dcg(last, "hub", "subscribe", "mid/fct_orders.v2")
    assert "run `dcg generate`" in dcg(last, "approve", "--reason", "Moved", expect=2).stderr
    dcg(last, "generate")
    commit_all(last)
    assert_it_cannot_retire()
    dcg(last, "approve", "--reason", "We read v2 now")

    git(mid, "checkout", "--quiet", "-b", "retire")
    dcg(mid, "retire", "fct_orders.v1", *DUE)
    dcg(mid, "check", *DUE)
    query(tmp_path, "drop table marts.fct_orders", "dw.duckdb")
    dbt(last, "build")
    assert query(tmp_path, "from finance.by_note", "dw.duckdb") == [("a", 5)]
