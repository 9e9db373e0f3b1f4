"""`generate` has dbt parse a takeover before it writes."""

import pytest

from tests.merge.orders import FIELDS, SQL, contract, entry, project
from tests.support.projects import dcg, snapshot, write_files

OWN = "models/orders.yml"
NAMING = "{% macro generate_alias_name(alias, node) %}{{ RULE }}{% endmacro %}"


def configured(arguments):
    return {"models/orders.sql": f"-- first\n{{{{ config({arguments}) }}}}\n{SQL}"}


@pytest.mark.parametrize(
    ("files", "place", "cause"),
    [
        (configured("contract={'enforced': false}"), "models/orders.sql:2", "switched off"),
        (
            configured("materialized='incremental',\non_schema_change='sync_all_columns'"),
            "models/orders.sql:3",
            "would no longer parse",
        ),
        (
            {
                "models/orders.sql": "{{ usual() }}" + SQL,
                "macros/usual.sql": "{% macro usual() %}\n"
                "{{ config(materialized='ephemeral') }}{% endmacro %}",
            },
            "macros/usual.sql:2",
            "ephemeral",
        ),
        (
            configured("alias='mine'")
            | {"contracts/orders.yaml": contract(keys={"alias": "promised"})},
            "models/orders.sql:2",
            "puts orders.v1 in promised",
        ),
        (
            {"macros/naming.sql": NAMING.replace("RULE", "node.name ~ (node.version or '')")},
            "macros/naming.sql:1",
            "would move",
        ),
    ],
)
def test_it_writes_nothing_and_names_the_line_in_the_way(tmp_path, files, place, cause):
    before = snapshot(project(tmp_path, **files))
    said = dcg(tmp_path, "generate", expect=2).stderr
    assert f"{place}: error" in said and cause in said
    assert snapshot(tmp_path) == before


def test_a_table_that_a_macro_names_stays_and_a_rerun_needs_no_dbt(tmp_path, monkeypatch):
    project(tmp_path, **{"macros/naming.sql": NAMING.replace("RULE", "alias or node.name[:3]")})
    said = dcg(tmp_path, "generate").stdout
    assert "orders.v1 is enforced at warehouse.main.ord." in said and "Nothing else changed" in said
    assert "Its `materialized` was view, and is now table" in said
    monkeypatch.setenv("DCG_DBT", str(tmp_path / "no-dbt"))
    write_files(tmp_path, {"contracts/orders.yaml": contract({"id": FIELDS["id"]})})
    assert "proved" not in dcg(tmp_path, "generate").output
    assert entry(tmp_path, file=OWN)["versions"][0]["config"]["alias"] == "ord"


def test_a_later_run_asks_dbt_when_the_model_s_own_config_may_win(tmp_path):
    dcg(project(tmp_path), "generate", "--no-proof")
    write_files(tmp_path, configured("contract={'enforced': false}"))
    write_files(tmp_path, {"contracts/orders.yaml": contract({"id": FIELDS["id"]})})
    assert "switched off" in dcg(tmp_path, "generate", expect=2).stderr


def test_without_dbt_or_a_project_that_parses_it_writes_and_says_so(tmp_path, monkeypatch):
    broken = project(tmp_path / "broken", **{"models/other.sql": "{{ ref('nothing') }}"})
    assert "Nothing was proved, because dbt cannot parse" in dcg(broken, "generate").stdout
    monkeypatch.setenv("DCG_DBT", str(tmp_path / "no-dbt"))
    assert "Nothing was proved, because" in dcg(project(tmp_path / "bare"), "generate").stdout
    assert (broken / OWN).exists() and (tmp_path / "bare" / OWN).exists()


def test_a_described_column_that_would_stop_the_build_is_named(tmp_path):
    schema = "models:\n  - name: orders\n    columns:\n      - name: legacy\n"
    project(tmp_path, schema, contract(keys={"in_place": True}))
    assert "models/schema.yml:4:" in dcg(tmp_path, "generate", expect=2).stderr
