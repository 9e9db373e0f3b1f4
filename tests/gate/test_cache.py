"""What a cached manifest is kept under, and what happens when the cache is unusable."""

import json

import pytest

from dbt_contracts_gen.dbt_project import manifest_cache as cache
from dbt_contracts_gen.dbt_project.manifest import decode_manifest
from dbt_contracts_gen.dbt_project.parse_profile import Profile, parsing_profile
from dbt_contracts_gen.dbt_project.parsing import Parse
from dbt_contracts_gen.dbt_project.profiles import read_profile
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.system.files import Folder
from tests.gate.manifests import manifest, model
from tests.support.projects import write_files

FILES = {"models/a.sql": b"{{ env_var( 'REGION', 'eu') }}", "dbt_packages/p/macros/m.sql": b"1"}
PARSE = Parse(False, FILES, Profile("dev", {"type": "duckdb"}))
MANIFEST = decode_manifest(json.dumps(manifest(model())).encode(), "manifest.json")


def key(**changes):
    return replace(PARSE, **changes).key


def test_the_key_covers_files_packages_vars_and_the_target():
    keys = {
        key(),
        key(files=FILES | {"dbt_packages/p/macros/m.sql": b"2"}),
        key(files=FILES | {"models/b.sql": b""}),
        key(variables="{a: 1}"),
        key(profile=Profile("prod", {"type": "duckdb"})),
    }
    assert len(keys) == 5
    assert key(is_base=True) in keys


@pytest.mark.parametrize(
    ("variable", "matters"), [("REGION", True), ("DBT_X", True), ("OTHER", False)]
)
def test_the_key_covers_the_variables_that_are_read(monkeypatch, variable, matters):
    computed = {"models/a.sql": b"{{ env_var('A' ~ b) }}"}
    before = key(), key(files=computed)
    monkeypatch.setenv(variable, "new")
    assert (key() != before[0], key(files=computed) != before[1]) == (matters, True)


def test_the_key_covers_the_dbt_release(tmp_path, monkeypatch):
    record = "lib/python3.11/site-packages/dbt_core-1.9.0.dist-info"
    write_files(tmp_path, {"bin/dbt": "#!python", f"{record}/METADATA": ""})
    monkeypatch.setenv("DCG_DBT", str(tmp_path / "bin/dbt"))
    before = key()
    (tmp_path / record).rename(tmp_path / record.replace("9.0", "9.1"))
    assert key() != before


def test_a_damaged_or_unwritable_cache_is_ignored(tmp_path, monkeypatch):
    monkeypatch.setenv("DCG_CACHE_DIR", str(tmp_path))
    cache.remember("k", MANIFEST)
    assert cache.recall("k") == MANIFEST
    (file,) = tmp_path.glob("manifests/*")
    file.write_bytes(file.read_bytes()[:-8] + bytes(8))
    assert cache.recall("k") is None
    monkeypatch.setenv("DCG_CACHE_DIR", str(file))
    cache.remember("k", MANIFEST)
    assert cache.recall("k") is None


def test_the_profile_keeps_names_and_no_secret(tmp_path):
    output = {
        "type": "snowflake",
        "password": "hunter2",
        "account": "acme",
        "database": "d",
        "schema": "s",
    }
    profiles = {"shop": {"target": "dev", "outputs": {"dev": {"type": "duckdb"}, "prod": output}}}
    tree = Folder(write_files(tmp_path, {"profiles.yml": json.dumps(profiles)}))
    profile = parsing_profile(read_profile(tree, "shop")[0], "prod", lambda: None)
    assert profile.output.items() >= {"type": "snowflake", "database": "d", "schema": "s"}.items()
    assert not {"hunter2", "acme"} & set(profile.output.values())


@pytest.mark.parametrize(
    ("before", "after", "is_same"),
    [
        ("select a from {{ ref('x') }}", "-- new\nselect b\nfrom {{ref('x')}} where c", True),
        ("{% if a %}1{% endif %}{# old #}", "{% if a %}2{% endif %}{# new #}", True),
        ("{% set s %}a{% endset %}select 1", "{% set s %}a{% endset %}select 2", True),
        ("{% set s %}a{% endset %}", "{% set s %}b{% endset %}", False),
        ("{{ config(alias='}} a') }}", "{{ config(alias='}} b') }}", False),
        ("select {{ 1 }}", "select {{ 1 }} {{", False),
        ("select 1", " ", False),
    ],
)
def test_only_a_model_s_jinja_counts(before, after, is_same):
    models = frozenset(["models/a.sql"])
    old, new = (key(files={"models/a.sql": t.encode()}, sql_models=models) for t in (before, after))
    assert (old == new) == is_same
