"""`dcg verify` under real dbt, and its SQL against plain Python on random tables."""

import json
import shutil
from collections import Counter
from random import Random

import duckdb
import pytest

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.model.data_diff import Tolerance
from dbt_contracts_gen.model.types import Kind
from dbt_contracts_gen.sql.data_diff import DataDiff, SharedColumn
from tests.lifecycle import shop
from tests.lifecycle.shop import QUERY, TODAY, dcs, edit
from tests.support.projects import dbt, dcg, query, write_files

PROFILE = """
shop:
  target: dev
  outputs:
    dev: {type: duckdb, path: warehouse.duckdb}
    prod: {type: duckdb, path: warehouse.duckdb, schema: live}
"""


def verify(root, *options, expect):
    return json.loads(dcg(root, "verify", *options, "--format", "json", expect=expect).stdout)


def test_two_versions_are_compared_by_key_under_the_old_names(tmp_path):
    files = {"contracts/orders.yaml": dcs("orders"), "models/orders.sql": QUERY}
    root = shop.released(tmp_path, files)
    assert "only one version" in dcg(root, "verify", "orders", expect=2).stderr
    dcg(root, "migrate", "orders", "--rename", "status=state", "--freeze", *TODAY)
    assert "orders.v1 is not built" in dcg(root, "verify", "orders", expect=2).stderr
    dbt(root, "run")
    query(root, "update orders_v2 set amount = amount + 1e-13")
    assert "orders.v1 and orders.v2 agree" in dcg(root, "verify", "orders").stdout

    query(root, "update orders_v2 set state = 'a|secret' where id = 1")
    query(root, "update orders_v2 set amount = amount + 0.01 where id = 2")
    query(root, "update orders_v2 set id = 4 where id = 3")
    found = verify(root, "orders", expect=1)
    assert "secret" not in str(found)
    (diff,) = found["comparisons"]
    assert (diff["only_old"], diff["only_new"], diff["key"]) == (1, 1, ["id"])
    assert diff["changed_values"] == {"status": 1, "amount": 1}
    options = ("--tolerance", "0.02", "--where", "status <> '{{ x }}' and id = 2")
    assert verify(root, "orders", *options, expect=0)["comparisons"][0]["old_rows"] == 1
    page = dcg(root, "verify", "orders", "--samples=1", "--format=markdown", expect=1).stdout
    assert r"a\|secret" in page and "| only in orders.v1 | 1 |" in page
    assert "nope" in dcg(root, "verify", "orders", "--where", "nope = 1", expect=2).stderr
    assert "FAIL" in dbt(root, "test", "-s", "orders_v1_agrees_with_v2", expect=1).stdout


def test_every_column_of_a_shim_is_compared(tmp_path):
    files = {"contracts/orders.yaml": dcs("orders"), "models/orders.sql": QUERY}
    root = shop.released(tmp_path, files)
    dcg(root, "migrate", "orders", "--rename", "status=state", *TODAY)
    dbt(root, "run")
    query(root, "update orders_v2 set state = 'other' where id = 1")
    (diff,) = verify(root, "orders", expect=1)["comparisons"]
    assert (diff["changed_values"], diff["not_compared"]) == ({"status": 1}, [])


def test_with_a_state_it_takes_the_models_that_are_not_proved_the_same(tmp_path):
    files = {
        "profiles.yml": PROFILE,
        "contracts/orders.yaml": dcs("orders"),
        "models/orders.sql": QUERY,
        "models/total.sql": "select sum(amount) as total, [1] as list from {{ ref('orders') }}",
        "models/tidy.sql": "select id from {{ ref('rows') }}",
    }
    root = shop.released(tmp_path / "shop", files)
    dbt(root, "run", "--target", "prod")
    state = shutil.copytree(root / "target", tmp_path / "state")
    assert verify(root, "--state", state, expect=0)["comparisons"] == []
    edit(root, "models/orders.sql", "    amount", "    amount * 2 as amount")
    write_files(root, {"models/tidy.sql": "SELECT r.id FROM {{ ref('rows') }} r"})
    dbt(root, "run")
    found = verify(root, "--state", state, expect=1)["comparisons"]
    assert {d["model"]: d["changed_values"] for d in found} == {
        "orders": {"amount": 3},
        "total": {"total": 1},
    }
    assert not verify(root, "tidy", "--state", state, expect=0)["differs"]
    same = dcg(root, "verify", "tidy", "--state", state, "--target", "prod", expect=2)
    assert "are the same table" in same.stderr


@pytest.mark.parametrize("seed", range(40))
def test_the_counts_are_those_of_plain_python(seed):
    random, connection = Random(seed), duckdb.connect()
    keys = [*range(8), *[None] * (seed % 2)]
    sides = [
        [(key, random.choice([1, 2, None])) for key in random.sample(keys, 6)]
        + [(random.choice(keys), 1)] * random.choice([0, 0, 1, 2])
        for _ in "ab"
    ]
    for name, rows in zip("ab", sides, strict=True):
        connection.execute(f"create table {name} (k int, v int)")
        connection.executemany(f"insert into {name} values (?, ?)", rows)
    key, value = (SharedColumn(name, name, Kind.INTEGER, Kind.INTEGER) for name in "kv")
    diff = DataDiff("from a", "from b", [key], [value], find_adapter("duckdb"), Tolerance())
    quick = diff.read_joined(connection.execute(diff.joined()).fetchone())
    whole = diff.read_numbered(connection.execute(diff.numbered()).fetchone())
    old, new = (Counter(k for k, _ in rows) for rows in sides)
    for counts in filter(None, (quick, whole)):
        assert counts.differ == (Counter(sides[0]) != Counter(sides[1]))
        assert counts.only_old + counts.duplicates_old == (old - new).total()
        assert counts.only_new + counts.duplicates_new == (new - old).total()
        if max(*old.values(), *new.values()) == 1:
            was, now = map(dict, sides)
            assert counts.changed_rows == sum(was[k] != now[k] for k in was.keys() & now.keys())


def test_a_value_that_a_narrower_float_has_rounded_differs():
    value = SharedColumn("v", "v", Kind.DECIMAL, Kind.FLOAT)
    sides = "select 1234567.89 as v", "select cast(1234567.89 as float) as v"
    diff = DataDiff(*sides, [], [value], find_adapter("duckdb"), Tolerance())
    assert diff.read_numbered(duckdb.connect().execute(diff.numbered()).fetchone()).differ
