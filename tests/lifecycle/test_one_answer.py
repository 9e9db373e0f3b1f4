"""`promote`, `retire` and `status` agree with `impact`, and `migrate` agrees with `check`."""

import json
import re
import shutil
from datetime import date, timedelta

import pytest

from tests.lifecycle import shop
from tests.lifecycle.shop import LATER, QUERY, TODAY, dcs
from tests.support.projects import artifact, dbt, dcg, make_project, write_files

ORDERS = "{{ ref('orders') }}"
# Each is hard for a search by words: it names `status` and is safe, or does not and breaks.
READERS = {
    "models/other.sql": "select 1 as id, 'x' as status",
    "models/same_word.sql": (
        f"select o.id, t.status from {ORDERS} as o join {{{{ ref('other') }}}} as t on o.id = t.id"
    ),
    "models/own_alias.sql": f"select amount as status from {ORDERS}",
    "models/in_a_string.sql": f"select id, 'status' as label from {ORDERS}",
    "models/by_macro.sql": f"select {{{{ its_state() }}}} as s from {ORDERS}",
    "macros/its_state.sql": "{% macro its_state() %}status{% endmacro %}",
    "models/by_loop.sql": (
        f"select {{% for c in ['sta'] %}}{{{{ c }}}}tus{{% endfor %}} as s from {ORDERS}"
    ),
    "models/computed.sql": "select status as s from {{ ref('ord' ~ 'ers') }}",
    "models/starred.sql": f"select * from {ORDERS}",
    "models/behind.sql": "select status as s from {{ ref('starred') }}",
    "models/pinned.sql": "select status from {{ ref('orders', v=1) }}",
    "dcg.yml": "impact: {manifests: [mesh/finance.json]}",
}
FINANCE = {
    "dbt_project.yml": "name: finance\nprofile: shop\n",
    "models/sources.yml": "sources: [{name: shop, schema: main, tables: [{name: orders}]}]",
    "models/close.sql": "select amount from {{ source('shop', 'orders') }}",
}


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    finance = make_project(tmp_path_factory.mktemp("finance"), FINANCE)
    dbt(finance, "parse")
    files = {"contracts/orders.yaml": dcs("orders"), "models/orders.sql": QUERY}
    root = shop.released(tmp_path_factory.mktemp("shop"), files)
    dcg(root, "migrate", "orders", "--rename", "status=state", *TODAY)
    write_files(root, READERS | {"mesh/finance.json": json.dumps(artifact(finance, "manifest"))})
    shop.merge(root)
    return root


@pytest.fixture
def root(migrated, tmp_path):
    return shutil.copytree(migrated, tmp_path / "shop")


def impact(root, subject):
    (found,) = json.loads(dcg(root, "impact", subject, "--format=json").stdout)["impacts"]
    return found["readers"]


def test_promote_stops_for_the_unpinned_readers_that_impact_names(root):
    hurt = {r["name"] for r in impact(root, "orders.v1.status") if r["effect"] != "unaffected"}
    said = dcg(root, "promote", "orders", expect=1).stdout
    listed = set(re.findall(r"(?m)^  model (\w+) .* (?:would|may) break", said))
    assert listed == hurt - {"pinned"} == {"by_macro", "by_loop", "computed", "starred", "behind"}


def test_dbt_fails_on_just_the_readers_that_promote_names(root):
    (root / "models/starred.sql").write_text(f"select id, status from {ORDERS}")
    said = dcg(root, "promote", "orders", "--force").stdout
    dbt(root, "run", expect=1)
    results = artifact(root, "run_results")["results"]
    failed = {r["unique_id"].split(".")[2] for r in results if r["status"] != "success"}
    assert failed == set(re.findall(r"(?m)^  model (\w+) .* break", said)) != set()


def test_status_and_retire_name_the_direct_readers_that_impact_names(root):
    readers = impact(root, "orders.v1")
    direct = {r["name"].rpartition(".")[2] for r in readers if r["direct"] or r["project"]}
    rows = json.loads(dcg(root, "status", "orders", "--format=json").stdout)["versions"]
    in_status = {reader["name"].rpartition(".")[2] for reader in rows[0]["readers"]}
    said = dcg(root, "retire", "orders.v1", *LATER, expect=1).stdout
    in_retire = set(re.findall(r"(?m)^  model (?:finance\.)?(\w+).* still reads it", said))
    assert direct == in_status == in_retire
    assert {"close", "computed", "pinned", "same_word"} <= direct and "behind" not in direct


def test_without_dbt_a_computed_ref_is_never_taken_for_safe(root, monkeypatch):
    monkeypatch.setenv("DCG_DBT", str(root / "no-dbt"))
    assert "models/computed.sql" in dcg(root, "promote", "orders", expect=2).stderr
    assert "some readers may be missing" in dcg(root, "status").stderr


def test_status_lists_a_disabled_version(tmp_path):
    versions = "[{v: 1, config: {enabled: false}}, {v: 2}]"
    files = {"models/a.yml": f"models: [{{name: a, versions: {versions}}}]"}
    make_project(tmp_path, files | {f"models/a_v{n}.sql": "select 1 as x" for n in (1, 2)})
    assert "a.v1" in dcg(tmp_path, "status").stdout


@pytest.mark.parametrize(
    ("files", "days"),
    [
        ({"dcg.yml": "check: {min_notice_days: 120}"}, 120),
        ({"dcg.yml": "policy: {extends: org.yml}", "org.yml": "min_notice_days: 180"}, 180),
        ({"contracts/orders.yaml": dcs("orders") + "terms: {noticePeriod: P200D}\n"}, 200),
    ],
)
def test_migrate_picks_the_first_date_that_check_accepts(tmp_path, files, days):
    base = {"contracts/orders.yaml": dcs("orders"), "models/orders.sql": QUERY}
    root = shop.released(tmp_path, base | files)
    day = date.fromisoformat(TODAY[1]) + timedelta(days)

    def blocks():
        said = dcg(root, "check", "--base=main", "--contracts-only", *TODAY, expect=None).stdout
        return "error[notice-too-short]" in said

    assert f"until {day}" in dcg(root, "migrate", "orders", "--drop=status", *TODAY).stdout
    assert not blocks()
    shop.edit(root, "contracts/orders.yaml", str(day), str(day - timedelta(1)))
    assert blocks()


def test_a_plain_dbt_parse_works_after_each_command(tmp_path):
    """dbt's own cache of its last parse goes wrong when versions come or go."""
    files = {
        "models/rows.sql": shop.ROWS,
        "models/orders.sql": QUERY,
        "models/orders.yml": "models: [{name: orders, columns: [{name: id, tests: [unique]}]}]",
        "models/total.sql": f"select sum(amount) as total from {ORDERS}",
        "contracts/orders.yaml": dcs("orders"),
    }
    dbt(make_project(tmp_path, files), "parse")
    for command in (
        ("generate",),
        ("migrate", "orders", "--rename=status=state", *TODAY),
        ("promote", "orders"),
        ("retire", "orders.v1", *LATER),
    ):
        dcg(tmp_path, *command)
        dbt(tmp_path, "parse")
        shop.commit_all(tmp_path)
    assert "model.shop.orders.v1" not in artifact(tmp_path, "manifest")["nodes"]
