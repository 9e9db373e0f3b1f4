"""Every command gets the same answer to a question about the project."""

import json

import pytest

from dbt_contracts_gen.dbt_project.manifest import read_manifest
from dbt_contracts_gen.sql.refs import refs_in_file
from tests.lifecycle.shop import dcs
from tests.support.projects import copy_sample, dbt, dcg, make_project, opened, write_files

POSTGRES = "shop:\n  target: dev\n  outputs:\n    dev: {type: postgres}\n"
# Postgres holds 50 digits, and DuckDB only 38.
WIDE = dcs("orders").replace("type: double", "type: decimal\n        precision: 50")


@pytest.mark.parametrize(
    ("files", "exit_codes"),
    [
        ({"profiles.yml": POSTGRES}, (0, 0)),
        ({"dcg.yml": "adapter: postgres"}, (0, 0)),
        ({}, (1, 2)),
    ],
)
def test_lint_judges_for_the_adapter_that_generate_writes_for(tmp_path, files, exit_codes):
    make_project(tmp_path, {"contracts/orders.yaml": WIDE} | files)
    results = (dcg(tmp_path, command, expect=None) for command in ("lint", "generate"))
    assert tuple(result.exit_code for result in results) == exit_codes


def test_import_reads_the_catalog_where_dbt_wrote_it(tmp_path, monkeypatch):
    monkeypatch.setenv("DBT_TARGET_PATH", "built")
    make_project(tmp_path, {"models/orders.sql": "select 20 as total"})
    dbt(tmp_path, "run")
    dbt(tmp_path, "docs", "generate")
    dcg(tmp_path, "import", "orders")
    assert "name: total" in (tmp_path / "contracts/orders.yaml").read_text()


@pytest.mark.parametrize(
    ("column", "is_pii"),
    [
        ({"meta": {"pii": True}}, True),
        ({"meta": {"pii": "true"}}, True),
        ({"config": {"meta": {"contains_pii": True}}}, True),
        ({"meta": {"pii": "false"}}, False),
        ({}, False),
    ],
)
def test_import_and_lineage_agree_on_what_is_personal_data(tmp_path, column, is_pii):
    node = {
        "unique_id": "model.shop.people",
        "name": "people",
        "resource_type": "model",
        "package_name": "shop",
        "config": {"contract": {"enforced": True}},
        "columns": {"handle": {"name": "handle", "data_type": "text"} | column},
    }
    schema = "https://schemas.getdbt.com/dbt/manifest/v12.json"
    metadata = {"dbt_schema_version": schema, "project_name": "shop", "adapter_type": "duckdb"}
    manifest = {"metadata": metadata, "nodes": {node["unique_id"]: node}}
    make_project(tmp_path, {"m.json": json.dumps(manifest)})
    dcg(tmp_path, "import", "people", "--manifest=m.json", "--format=dcs")
    imported = "pii: true" in (tmp_path / "contracts/people.yaml").read_text()
    people = opened(tmp_path).graph(read_manifest(tmp_path / "m.json")).find("people")
    assert imported == bool(people.pii.get("handle")) == is_pii


def test_the_files_that_are_ignored_are_those_that_dbt_ignores(tmp_path):
    paths = ["tmp_a", "x/tmp_b", "x/y/tmp_c", "x/kept", "old/d", "x/old/e", "x/tmp_wanted"]
    rules = "models/**/tmp*.sql\n!tmp_wanted.sql\n/models/old/\n"
    make_project(tmp_path, {f"models/{p}.sql": "select 1" for p in paths} | {".dbtignore": rules})
    listed = dbt(tmp_path, "--quiet", "ls", "--output=name").stdout.split()
    assert sorted(opened(tmp_path).model_files) == sorted(listed) == ["e", "kept", "tmp_wanted"]


def test_the_graph_read_from_the_files_is_the_one_that_dbt_parses(tmp_path):
    project = opened(copy_sample(tmp_path))

    def models(manifest):
        nodes = project.graph(manifest).nodes.values()
        return {n.id: (n.file, set(n.parents)) for n in nodes if n.id.startswith("model.")}

    assert models(project.manifest_of_files) == models(project.manifest) != {}


REFS = {
    "plain": "{{ ref('a') }}",
    "spaced": '{{-  ref (\n "a" ,\n ) -}}',
    "packaged": "{{ ref('shop', 'b', v=1) }}",
    "by_version": "{{ ref('b', version='2') }}",
    "in_a_statement": "{% set t = ref('a') %}{{ t }}",
    "in_a_sql_comment": "x -- {{ ref('a') }}",
    "in_a_jinja_comment": "x {# {{ ref('a') }} #}",
    "raw": "x {% raw %}{{ ref('a') }}{% endraw %}",
    "outside_jinja": "ref('a')",
    "in_a_hook": "x {{ config(post_hook=\"select 1 from {{ ref('a') }}\") }}",
}


def test_the_refs_that_are_found_are_those_that_dbt_finds(tmp_path):
    files = {f"models/{name}.sql": f"select 1 from {code}" for name, code in REFS.items()}
    parents = {f"models/{name}.sql": "select 1" for name in ("a", "b_v1", "b_v2")}
    make_project(tmp_path, files | parents)
    write_files(tmp_path, {"models/b.yml": "models: [{name: b, versions: [{v: 1}, {v: 2}]}]"})
    dbt(tmp_path, "parse")
    for node in json.loads((tmp_path / "target/manifest.json").read_text())["nodes"].values():
        ours = {(ref.name, ref.version) for ref in refs_in_file("a.sql", node["raw_code"])}
        theirs = {(r["name"], r["version"] and str(r["version"])) for r in node["refs"]}
        assert ours == theirs, node["name"]
