import json
import subprocess

import pytest

from dbt_contracts_gen.generation.merge.equal_tests import StandIn
from tests.merge.orders import (
    FIELDS,
    SCHEMA,
    SQL,
    column,
    contract,
    entry,
    generate_twice,
    project,
    replace_in,
)
from tests.support.projects import dcg, make_project, opened, snapshot, write_files

OWN = "models/orders.yml"
BARE = "version: 2\nmodels:\n  - name: orders  # mine\n"
UNVERSIONED = contract(keys={"versioned": False})


@pytest.fixture
def root(tmp_path):
    generate_twice(project(tmp_path, BARE))
    return tmp_path


def first_version(root):
    return entry(root)["versions"][0]


def change_contract(root, fields, **more):
    (root / "contracts/orders.yaml").write_text(contract(fields, **more))


def test_check_and_dry_run_write_nothing(tmp_path):
    before = snapshot(project(tmp_path))
    assert f"stale: {OWN}" in dcg(tmp_path, "generate", "--check", expect=1).stdout
    patch = dcg(tmp_path, "generate", "--dry-run").stdout
    assert snapshot(tmp_path) == before
    subprocess.run(["git", "apply"], cwd=tmp_path, input=patch.encode(), check=True)
    assert "promises enforced" in dcg(tmp_path, "generate", "--check").stdout


def test_a_starter_is_written_once_and_sql_is_never_touched(tmp_path):
    generate_twice(project(tmp_path, **{"contracts/new.yaml": contract(name="fresh")}))
    (tmp_path / "models/contracts/fresh.sql").write_text("-- mine")
    (tmp_path / "contracts/new.yaml").write_text(contract({"id": FIELDS["id"]}, name="fresh"))
    generate_twice(tmp_path)
    assert (tmp_path / "models/contracts/fresh.sql").read_text() == "-- mine"
    assert (tmp_path / "models/orders.sql").read_text() == SQL


def test_what_the_contract_drops_goes_and_what_the_user_added_stays(root):
    tests = "            data_tests:\n              - accepted_values:"
    replace_in(root / SCHEMA, tests, tests.replace("- a", "- my_test  # why\n              - a"))
    change_contract(root, FIELDS | {"status": {"type": "text"}})
    assert "warning" not in generate_twice(root).stderr
    assert column(first_version(root), "status")["data_tests"] == ["my_test"]
    assert "- my_test  # why\n" in (root / SCHEMA).read_text()


def test_the_users_text_on_a_dropped_column_becomes_a_comment(root):
    replace_in(
        root / SCHEMA, "- name: status\n", "- name: status\n            description: Mine.\n"
    )
    change_contract(root, {"id": FIELDS["id"]})
    assert "warning[text-commented-out]: orders.v1.status" in generate_twice(root).stderr
    assert [found["name"] for found in first_version(root)["columns"]] == ["id"]
    assert "# - name: status\n          #   description: Mine.\n" in (root / SCHEMA).read_text()


def test_columns_follow_the_contracts_order_with_their_comments(root):
    replace_in(
        root / SCHEMA, "          - name: amount", "          # net\n          - name: amount"
    )
    change_contract(root, dict(reversed(FIELDS.items())))
    generate_twice(root)
    assert [found["name"] for found in first_version(root)["columns"]] == list(FIELDS)[::-1]
    assert "# net\n          - name: amount" in (root / SCHEMA).read_text()


def test_a_hand_edit_is_reported_with_its_line_and_undone(root):
    before = snapshot(root)
    replace_in(root / SCHEMA, "data_type: bigint", "data_type: double")
    line = (root / SCHEMA).read_text().split("data_type: double")[0].count("\n") + 1
    dcg(root, "generate", "--check", expect=1)
    assert (
        f"{SCHEMA}:{line}:13: warning[hand-edit]: orders.v1.amount: `data_type` was edited by hand;"
        " the contract replaces `double`"
    ) in generate_twice(root).stderr
    assert snapshot(root) == before


def test_a_deleted_test_comes_back(root):
    test = "              - unique:\n                  name: orders_v1_id_unique\n"
    replace_in(root / SCHEMA, test, "")
    assert "`tests.unique` was deleted by hand" in generate_twice(root).stderr
    assert test in (root / SCHEMA).read_text()


def test_a_contract_change_is_no_hand_edit(root):
    change_contract(root, FIELDS | {"amount": {"type": "double", "description": "In euros."}})
    assert generate_twice(root).stderr == ""
    assert column(first_version(root), "amount")["description"] == "In euros."


def test_an_edited_description_becomes_the_users(root):
    replace_in(root / SCHEMA, "In cents.", "Net, in cents.")
    assert "no longer follows the contract" in generate_twice(root).stderr
    change_contract(root, FIELDS | {"amount": {"type": "bigint", "description": "Other."}})
    assert "note[own-value-kept]" in generate_twice(root).stderr
    assert column(first_version(root), "amount")["description"] == "Net, in cents."


def test_the_user_may_store_the_failures_of_our_test(root):
    name = "name: orders_v1_id_unique\n"
    replace_in(root / SCHEMA, name, f"{name}                  config: {{store_failures: true}}\n")
    assert dcg(root, "generate", "--check").stderr == ""


def test_a_type_that_the_contract_contradicts_stays_as_a_comment(tmp_path):
    columns = "    columns:\n      - name: id\n        data_type: INT\n"
    columns += "      - name: amount\n        data_type: text\n"
    result = generate_twice(project(tmp_path, BARE + columns, UNVERSIONED))
    assert "changes `data_type` from `text` to `bigint`" in result.stderr
    assert "# data_type: text\n        data_type: bigint\n" in (tmp_path / SCHEMA).read_text()
    assert column(entry(tmp_path), "id")["data_type"] == "INT"


def test_a_described_column_that_no_contract_has_is_reported(tmp_path):
    result = generate_twice(project(tmp_path, BARE + "    columns:\n      - name: legacy\n"))
    assert "warning[column-not-in-contract]: orders.legacy" in result.stderr


@pytest.mark.parametrize(
    ("theirs", "stands_in"),
    [
        ("unique", True),
        ("{unique: {config: {store_failures: true}}}", True),
        ("{test_name: unique}", True),
        ("{unique: {config: {severity: warn}}}", False),
        ("{unique: {where: id > 1}}", False),
        ("{unique: {config: {enabled: false}}}", False),
        ("{unique: {config: {error_if: '>10'}}}", False),
    ],
)
def test_only_a_test_as_strict_as_ours_stands_in_for_it(tmp_path, theirs, stands_in):
    project(tmp_path, BARE + f"    columns:\n      - name: id\n        tests: [{theirs}]\n")
    plan = opened(tmp_path).plan()
    expected = {"orders_v1_id_unique": StandIn("orders", "1", "id", "unique", None)}
    assert plan.stand_ins == (expected if stands_in else {})
    (schema,) = (change.after for change in plan.changes if change.path == SCHEMA)
    assert (b"orders_v1_id_unique" not in schema) == stands_in


def test_when_the_contracts_go_only_the_users_files_remain(tmp_path):
    before = snapshot(project(tmp_path, BARE))
    owned = json.loads(contract(name="fresh"))
    owned["info"]["owner"] = "Sales"
    more = {"contracts/a.yaml": json.dumps(owned)}
    more["contracts/b.yaml"] = contract(name="raw", keys={"source": "erp"})
    generate_twice(write_files(tmp_path, more))
    assert (tmp_path / "models/contracts/_groups.yml").exists()
    for path in (tmp_path / "contracts").iterdir():
        path.unlink()
    dcg(tmp_path, "generate")
    after = snapshot(tmp_path)
    assert after.pop("models/contracts/fresh.sql")
    assert after == {path: text for path, text in before.items() if "contracts" not in path}


def test_what_the_users_code_still_uses_outlives_its_contract(tmp_path):
    owned = json.loads(contract())
    owned["info"]["owner"] = "Sales"
    more = {
        "contracts/b.yaml": contract(name="raw", keys={"source": {"name": "erp", "schema": "x"}}),
        "models/a.sql": "{{ config(group='sales') }} select * from {{ source('erp', 'raw') }}",
        "models/a.yml": "models:\n  - name: a\n    data_tests: [dcg_sql]\n",
    }
    generate_twice(project(tmp_path, text=json.dumps(owned), **more))
    for path in (tmp_path / "contracts").iterdir():
        path.unlink()
    generate_twice(tmp_path)
    after = snapshot(tmp_path)
    assert b"- name: sales" in after["models/contracts/_groups.yml"]
    sources = after["models/contracts/_erp__sources.yml"]
    assert sources.endswith(b"- name: erp\n    schema: x\n    tables:\n      - name: raw\n")
    assert "macros/dcg/tests.sql" in after


def test_a_table_joins_the_users_source_and_leaves_the_source_alone(tmp_path):
    mine = (
        "sources:\n- name: erp\n  tables:\n  - name: other\n  - name: orders\n    identifier: O\n"
    )
    keys = {"source": {"name": "erp", "schema": "elsewhere"}}
    make_project(tmp_path, {SCHEMA: mine, "contracts/a.yaml": contract(keys=keys)})
    generate_twice(tmp_path)
    text = (tmp_path / SCHEMA).read_text()
    assert text.startswith("sources:\n- name: erp\n  tables:\n  - name: other\n  - name: orders\n")
    assert "identifier: O\n" in text and "    - name: amount\n" in text and "elsewhere" not in text


def test_a_path_limits_what_is_touched(root):
    change_contract(root, {"id": FIELDS["id"]})
    before = (root / SCHEMA).read_bytes()
    write_files(root, {"elsewhere/new.yaml": contract(name="fresh")})
    generate_twice(root, "elsewhere/new.yaml")
    assert (root / SCHEMA).read_bytes() == before
    generate_twice(root)
    assert entry(root, "fresh", "models/contracts/fresh.yml")["versions"]


def test_an_edited_macro_is_restored_and_the_edit_set_aside(root):
    macro = root / "macros/dcg/tests.sql"
    original = macro.read_text()
    macro.write_bytes(original.replace("\n", "\r\n").encode())
    dcg(root, "generate", "--check")
    macro.write_text(original + "-- mine\n")
    assert "warning[hand-edit]" in generate_twice(root).stderr
    assert macro.read_text() == original
    assert (root / "macros/dcg/tests.sql.edited").read_text().endswith("-- mine\n")


def test_a_broken_file_about_other_models_is_not_our_business(root):
    write_files(root, {"models/other.yml": "models:\n  - name: other\n    a: 1\n    a: 2\n"})
    dcg(root, "generate", "--check")


SHARED_CONFIG = (
    "models:\n  - name: a\n    config: &c {meta: {a: 1}}\n  - name: orders\n    config: *c\n"
)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {SCHEMA: SHARED_CONFIG, "contracts/orders.yaml": UNVERSIONED},
            f"{SCHEMA}:4:5: error: dcg must change something here that a YAML anchor",
        ),
        ({SCHEMA: BARE, "models/z.yml": BARE}, f"`orders` is also described in {SCHEMA}"),
        ({SCHEMA: BARE + "   oops: 1\n"}, f"{SCHEMA}:4:4: error: not valid YAML"),
        ({SCHEMA: BARE + "    meta: {dcg: {format: 2}}\n"}, "a newer dcg wrote this entry"),
        ({SCHEMA: BARE + "    meta: {dcg: {format: 1, wrote: 3}}\n"}, "is damaged"),
        ({SCHEMA: BARE + "    config: \"{{ var('c') }}\"\n"}, "which is not a mapping"),
        ({"dcg.yml": "generate: {folder: ../out}"}, "dbt reads no models in ../out"),
        ({"dbt_project.yml": "name: shop\nmodel-paths: [../x]"}, "can't follow `../x`"),
        ({"profiles.yml": "{}"}, "cannot tell which warehouse"),
        ({"dcg.yml": "contracts: none"}, "there is no contract in none"),
    ],
)
def test_refuses_clearly_and_writes_nothing(tmp_path, files, message):
    before = snapshot(project(tmp_path, **files))
    assert message in dcg(tmp_path, "generate", expect=2).stderr
    assert snapshot(tmp_path) == before


def test_many_warnings_of_a_kind_are_condensed(tmp_path):
    project(tmp_path, BARE + "    columns:\n" + "".join(f"      - name: c{n}\n" for n in range(20)))
    assert "17 column-not-in-contract" in dcg(tmp_path, "generate").stderr
    assert dcg(tmp_path, "generate", "--verbose").stderr.count("warning[") == 20


def test_two_runs_at_once_both_succeed(tmp_path):
    project(tmp_path, BARE)
    runs = [subprocess.Popen(["dcg", "generate"], cwd=tmp_path) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    dcg(tmp_path, "generate", "--check")


def test_a_rerun_in_a_large_project_is_remembered_and_notices_every_change(tmp_path, monkeypatch):
    many = {f"contracts/m{n}.yaml": contract(name=f"m{n}") for n in range(20)}
    first = dcg(project(tmp_path, BARE, **many), "generate")
    with monkeypatch.context() as patch:
        patch.setattr("dbt_contracts_gen.project.project.Project.plan", None)
        assert dcg(tmp_path, "generate", "--check").stdout.endswith(
            first.stdout.splitlines()[-1] + "\n"
        )
    edits = {
        "contracts/m3.yaml": contract({"id": FIELDS["id"]}, name="m3"),
        "contracts/new.yaml": contract(name="new"),
        "models/contracts/m4.sql": "{{ config(materialized='view') }}",
        "models/contracts/m5.yml": "",
        "macros/dcg/tests.sql": "",
        "dcg.yml": "adapter: snowflake",
    }
    for path, text in edits.items():
        write_files(tmp_path, {path: text})
        dcg(tmp_path, "generate", "--check", expect=1)
        dcg(tmp_path, "generate", "--check", expect=1)
        generate_twice(tmp_path)


def test_a_declared_consumer_becomes_an_exposure_for_as_long_as_it_is_declared(root):
    reads = "name: books\nteam: finance\ncontact: books@example.com\n"
    reads += "reads:\n  - {model: orders, version: 1}\n"
    generate_twice(write_files(root, {"consumers/books.yml": reads}))
    assert "ref('orders', v=1)" in (root / "models/contracts/_exposures.yml").read_text()
    (root / "consumers/books.yml").unlink()
    generate_twice(root)
    assert not (root / "models/contracts").exists()


@pytest.mark.parametrize("latest", ["", "    latest_version: 2\n"])
def test_a_hand_written_version_with_no_contract_is_left_as_it_is(tmp_path, latest):
    mine = BARE + latest + "    versions:\n      - {v: 1, defined_in: orders}\n      - v: 2\n"
    generate_twice(project(tmp_path, mine, **{"models/orders_v2.sql": SQL}))
    merged = entry(tmp_path)
    assert (merged["latest_version"], merged["versions"][1]) == (2, {"v": 2})
    assert "config" not in merged
    assert merged["versions"][0]["config"]["contract"] == {"enforced": True}


@pytest.mark.parametrize("key", ["pre_hook", "pre-hook"])
def test_our_hook_joins_the_users_and_leaves_again(tmp_path, key):
    fields = FIELDS | {"amount": {"type": "bigint", "references": "other.id"}}
    more = {"contracts/other.yaml": contract(name="other")}
    audited = contract(fields, keys={"audit": True})
    generate_twice(
        project(tmp_path, BARE + f"    config:\n      {key}: select 1\n", audited, **more)
    )
    theirs, ours = entry(tmp_path)["config"][key]
    assert theirs == "select 1" and "ref(" in ours
    change_contract(tmp_path, fields)
    assert generate_twice(tmp_path).stderr == ""
    assert entry(tmp_path)["config"][key] == ["select 1"]
    assert "dcg_audit" not in (tmp_path / SCHEMA).read_text()
    assert not (tmp_path / "macros/dcg/audit.sql").exists()
