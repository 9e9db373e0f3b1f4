"""Manifests as files: bad ones, other adapters, and other targets."""

import gzip
import json

import pytest

from tests.gate.dbt_projects import checked
from tests.gate.manifests import column, generic, manifest, model, rules_between, written
from tests.support.projects import commit_all, dcg, write_files

GOOD = json.dumps(manifest(model())).encode()
RESULTS = {"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/run-results/v6.json"}}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (GOOD[:-20], "cut short"),
        (gzip.compress(GOOD)[:-20], "cut short"),
        (b"", "empty"),
        (b"\x00\xff\x01binary", "not whole JSON"),
        (b"[" * 100_000, "manifest"),
        ([], "not a dbt manifest"),
        ({"name": "package.json"}, "not a dbt manifest"),
        (RESULTS | {"nodes": {}}, "run-results"),
        (manifest(schema=13), "upgrade dbt-contracts-gen"),
        (manifest(schema=13, nodes=[]), "upgrade dbt-contracts-gen"),
        (manifest(schema=6), "dbt 1.3"),
        ({"metadata": manifest()["metadata"]}, "nodes"),
        (manifest(model() | {"columns": 7}), "not as dbt writes it"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_manifest_gives_no_verdict(tmp_path, content, words):
    for sides in ((GOOD, content), (content, GOOD)):
        result = dcg(tmp_path, "check", *written(tmp_path, *sides), expect=2)
        assert (words in result.stderr, result.stdout) == (True, "")


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress(GOOD),
        b"\xef\xbb\xbf" + GOOD,
        GOOD.decode().encode("utf-16"),
        GOOD[:-1] + b', "x": NaN}',
    ],
    ids=["gzip", "bom", "utf-16", "nan"],
)
def test_however_it_was_saved(tmp_path, saved):
    assert rules_between(tmp_path, saved, manifest()) == ["model-removed"]


def test_folders_and_windows_paths(tmp_path):
    head = json.dumps(manifest(model(column("id", "date"))))
    write_files(tmp_path, {"a/manifest.json": GOOD, "b/target/manifest.json": head})
    (finding,) = checked(tmp_path, "--base-manifest=a", "--head-manifest=b")["findings"]
    assert finding["file"] == "models/schema.yml"


def test_a_manifest_cannot_have_a_file_outside_the_repository_quoted(tmp_path):
    write_files(tmp_path, {"secret.yml": "models: hunter2", "shop/dbt_project.yml": "name: shop"})
    base = manifest(model(patch_path="shop://../secret.yml"))
    root = tmp_path / "shop"
    assert "hunter2" not in dcg(root, "check", *written(root, base, manifest()), expect=1).stdout


def test_another_project_s_settings_do_not_apply(tmp_path):
    files = {"dbt_project.yml": "name: other", "dcg.yml": "check: {warn_only: true}"}
    sides = written(write_files(tmp_path, files), GOOD, manifest())
    checked(tmp_path, *sides, expect=1)
    checked(write_files(tmp_path, {"dbt_project.yml": "name: shop"}), *sides, expect=0)


def test_a_package_s_models_are_not_ours(tmp_path):
    report = checked(tmp_path, *written(tmp_path, manifest(model(package_name="lib")), manifest()))
    assert (report["findings"], report["guarded"]) == ([], 0)


def test_a_data_contract_guards_an_unenforced_model(tmp_path):
    tested = model(config={"contract": {"enforced": False}, "meta": {"data_contract": {"id": "o"}}})
    base = manifest(tested, generic("unique", "id"))
    assert rules_between(tmp_path, base, manifest(tested)) == ["uniqueness-removed"]


@pytest.mark.parametrize(
    ("adapter", "old", "new", "fires"),
    [
        ("snowflake", "int", "number(38,0)", None),
        ("snowflake", "bigint", "smallint", None),
        ("snowflake", "float", "double", None),
        ("snowflake", "string", "varchar(16777216)", None),
        ("snowflake", "timestamp", "timestamp_ntz", None),
        ("snowflake", "number(38,2)", "number", "column-narrowed"),
        ("snowflake", "timestamp_tz", "timestamp_ntz", "column-retyped"),
        ("bigquery", "int64", "integer", None),
        ("bigquery", "float64", "float", None),
        ("bigquery", "numeric", "numeric(38,9)", None),
        ("bigquery", "numeric", "bignumeric", "column-widened"),
        ("bigquery", "timestamp", "datetime", "column-retyped"),
        ("bigquery", "array<struct<a int64, b date>>", "ARRAY<STRUCT<a INT64>>", "column-removed"),
        ("postgres", "character varying(9)", "varchar(9)", None),
        ("postgres", "float", "double precision", None),
        ("postgres", "numeric", "numeric(38,9)", "column-narrowed"),
        ("postgres", "varchar(3)", "char(3)", "column-retyped"),
        ("redshift", "varchar(max)", "text", "column-narrowed"),
        ("redshift", "varchar", "varchar(256)", None),
        ("databricks", "long", "bigint", None),
        ("databricks", "struct<a:int>", "struct<a: bigint>", "column-widened"),
        ("sqlserver", "varchar(max)", "varchar(8000)", "column-narrowed"),
        ("clickhouse", "LowCardinality(String)", "String", None),
        ("clickhouse", "UInt32", "Int64", "column-widened"),
        ("clickhouse", "UInt32", "Int32", "column-narrowed"),
        ("unheard_of", "geo(1)", "GEO( 1 )", None),
        ("unheard_of", "geo(1)", "geo(2)", "column-retyped"),
        ("duckdb", "int", None, "column-retyped"),
    ],
)
def test_types_mean_what_the_adapter_says(tmp_path, adapter, old, new, fires):
    sides = (manifest(model(column("id", type_)), adapter=adapter) for type_ in (old, new))
    assert rules_between(tmp_path, *sides) == [fires] * bool(fires)


def test_clickhouse_says_not_null_in_the_type(tmp_path):
    types = "String", "LowCardinality(Nullable(String))"
    sides = (manifest(model(column("id", type_)), adapter="clickhouse") for type_ in types)
    assert rules_between(tmp_path, *sides) == ["column-became-nullable"]


def test_bigquery_s_dotted_fields_are_the_whole_type(tmp_path):
    whole = manifest(model(column("a", "array<struct<b int64, c date>>")), adapter="bigquery")
    parts = [column("a", "array"), column("a.b", "int64"), column("a.c", "date")]
    dotted, short = (manifest(model(*c), adapter="bigquery") for c in (parts, parts[:2]))
    assert rules_between(tmp_path, whole, dotted) == rules_between(tmp_path, dotted, whole) == []
    assert rules_between(tmp_path, dotted, short) == ["column-removed"]


@pytest.mark.parametrize(
    ("adapter", "name", "fires"),
    [
        ("snowflake", "id", True),
        ("snowflake", "ID", False),
        ("postgres", "id", False),
        ("postgres", "Id", True),
    ],
)
def test_quoting_a_name_renames_it_where_names_fold(tmp_path, adapter, name, fires):
    sides = (manifest(model(column(name, quote=q)), adapter=adapter) for q in (None, True))
    assert rules_between(tmp_path, *sides) == ["column-renamed"] * fires


def test_a_key_that_the_warehouse_ignores_does_not_replace_a_test(tmp_path):
    keyed = manifest(model(column("id", "int", "unique")), adapter="snowflake")
    tested = manifest(model(), generic("unique", "id"), adapter="snowflake")
    bare = manifest(model(), adapter="snowflake")
    assert rules_between(tmp_path, tested, keyed) == ["guarantee-weakened"]
    assert rules_between(tmp_path, keyed, bare) == ["uniqueness-removed"]


def test_a_built_manifest_names_the_table_of_a_foreign_key(tmp_path):
    def side(to):
        key = {"type": "foreign_key", "columns": ["id"], "to": to, "to_columns": ["id"]}
        return manifest(model(constraints=[key]), model(name="parent", alias="p"))

    assert rules_between(tmp_path, side("ref('parent')"), side('"dev"."x"."p"')) == []


CI = {"database": "ci", "schema": "pr_7"}
BY_TARGET = {
    "unrendered_config": {"schema": "{{ target.name }}", "grants": {"select": "{{ env_var('R') }}"}}
}
IN_SQL = {"raw_code": "{{ config(enabled=target.name == 'prod', tags=['a']) }} select 1"}


@pytest.mark.parametrize(
    ("old", "new", "fires"),
    [
        (model(), model(**CI), None),
        (model(), model(**CI, config={"schema": "sales"}), "table-moved"),
        (model(), model(config={"schema": "marts"}), None),
        (model(), model(config={"schema": "sales"}), "table-moved"),
        (model(), model(**CI, config={"alias": "b"}, alias="b"), "table-moved"),
        (
            model(**BY_TARGET, config={"schema": "prod", "grants": {"select": ["bi"]}}),
            model(**BY_TARGET, **CI, config={"schema": "ci", "grants": {"select": []}}),
            None,
        ),
        (model(**IN_SQL), model(**IN_SQL, config={"enabled": False}), None),
        (model(), model(**IN_SQL, config={"enabled": False}), "model-removed"),
    ],
)
def test_what_only_the_target_changes_is_no_change(tmp_path, old, new, fires):
    assert rules_between(tmp_path, manifest(old), manifest(new)) == [fires] * bool(fires)


@pytest.mark.parametrize("lax", [{"severity": "warn"}, {"enabled": False}])
def test_a_test_that_is_strict_only_in_production_is_kept(tmp_path, lax):
    strict = generic("unique", "id")
    by_target = {"unrendered_config": dict.fromkeys(lax, "{{ f(target.name) }}")}
    for more, verdict in ((by_target, "pass"), ({}, "block")):
        sides = (manifest(model(), strict | more | {"config": config}) for config in ({}, lax))
        assert checked(tmp_path, *written(tmp_path, *sides))["verdict"] == verdict


def test_manifests_need_no_history_in_ci(tmp_path, monkeypatch):
    commit_all(write_files(tmp_path, {"dbt_project.yml": "name: shop"}))
    monkeypatch.setenv("GITHUB_BASE_REF", "not-fetched")
    assert rules_between(tmp_path, GOOD, manifest()) == ["model-removed"]


def test_a_schema_that_a_macro_moves_is_a_change(tmp_path):
    macros = {"macro.shop.generate_schema_name": {"macro_sql": "new"}}
    moved, neighbour = model(schema="sales"), model(name="other")
    assert rules_between(tmp_path, manifest(model()), manifest(moved, macros=macros)) == [
        "table-moved"
    ]
    assert rules_between(tmp_path, manifest(model(), neighbour), manifest(moved, neighbour)) == [
        "table-moved"
    ]


def test_the_latest_version_pointer_keeps_the_table_s_name(tmp_path):
    def v1(enabled):
        config = {"latest_version_pointer": {"enabled": enabled}}
        return manifest(model(version=1, latest_version=1, alias="orders_v1", config=config))

    assert rules_between(tmp_path, manifest(model()), v1(True)) == []
    assert rules_between(tmp_path, v1(True), v1(False)) == ["table-moved"]


@pytest.mark.parametrize(("status", "verdict"), [("draft", "pass"), ("active", "block")])
def test_a_version_ahead_is_live_once_its_contract_is(tmp_path, status, verdict):
    ahead = {
        "version": 2,
        "latest_version": 1,
        "config": {"meta": {"data_contract": {"status": status}}},
    }
    sides = (manifest(model(column("id", type_), **ahead)) for type_ in ("int", "date"))
    assert checked(tmp_path, *written(tmp_path, *sides))["verdict"] == verdict


@pytest.mark.parametrize(
    ("test", "check"),
    [
        (generic("not_accepted_values", "id", values=[2, 1]), "id not in (1, 2)"),
        (generic("expect_column_values_to_be_in_set", "id", value_set=[1]), "id = 1"),
        (
            generic("expect_column_values_to_be_between", "id", min_value=0, strictly=True),
            "not (id <= 0)",
        ),
        (generic("accepted_range", "id", max_value=9, inclusive=False), "9 > id"),
        (generic("expect_column_value_lengths_to_equal", "id", value=2), "length(id) = 2"),
        (generic("expect_column_value_lengths_to_be_between", "id", max_value=2), "length(id) < 3"),
        (
            generic(
                "expect_column_pair_values_A_to_be_greater_than_B", column_A="id", column_B="b"
            ),
            "b < id",
        ),
        (generic("expression_is_true", expression="id > 0 or b > 0"), "(b > 0) OR (0 < id)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_package_s_test_equals_its_check_constraint(tmp_path, test, check):
    tested = manifest(model(), test)
    constrained = manifest(model(constraints=[{"type": "check", "expression": check}]))
    assert rules_between(tmp_path, tested, constrained) == []
    assert rules_between(tmp_path, constrained, tested) == []
    checked(tmp_path, *written(tmp_path, tested, manifest(model())), expect=1)


def test_booleans_are_the_same_values_however_written(tmp_path):
    flag = model(column("id", "boolean"))
    tests = (generic("accepted_values", "id", values=[value]) for value in (True, "TRUE"))
    assert rules_between(tmp_path, *(manifest(flag, test) for test in tests)) == []


@pytest.mark.parametrize(
    ("heir", "fate"),
    [
        (model(name="orders_new"), "renamed to orders_new"),
        (model(name="sales", alias="orders"), "renamed to sales"),
        (model(name="sales"), "deleted"),
        (model(column("other"), name="orders_new"), "deleted"),
    ],
)
def test_a_model_is_called_renamed_only_on_evidence(tmp_path, heir, fate):
    found = checked(tmp_path, *written(tmp_path, GOOD, manifest(heir)))["findings"]
    assert found[0]["message"] == f"orders was {fate}"
