"""`dcg check` on edits to SQL, through real git and real dbt. One pull request holds them all."""

import json
import shutil

import pytest
import yaml

from dbt_contracts_gen.dbt_project import parser
from tests.gate.dbt_projects import checked
from tests.support.projects import (
    EMPTY_PROJECT,
    commit_all,
    dbt,
    dcg,
    git,
    make_project,
    write_files,
)

RAW = "{{ source('raw', 'sales') }}"
MACROS = """
    {% macro other() %}1{% endmacro %}

    {% macro dollars(column) -%}
        {{ column }} / 100.0
    {%- endmacro %}
"""
STAGING = f"""

    select
        id,
        {{{{ dollars('cents') }}}} as amount,
        state
    from {RAW}
"""
EVENT = "select id, 1 as a, 2 as b"
STATE = "case when id > 1 then 'a' else 'b' end"
LOADING = "{{{{ config(materialized='incremental', on_schema_change='fail', unique_key='{}') }}}}"


def ref(name):
    return f"{{{{ ref('{name}') }}}}"


def guarded(name, *columns, **more):
    listed = [{"name": "id", "data_type": "integer"}, *columns]
    config = {"materialized": "table", "contract": {"enforced": True}}
    return {"name": name, "config": config | more.pop("config", {}), "columns": listed, **more}


def column(name, data_type="double", **more):
    return {"name": name, "data_type": data_type, **more}


def properties(**changed):
    models = [
        guarded("revenue", column("amount"), config={"tags": ["finance"]}),
        guarded("summary", column("total")),
        guarded("states", column("state", "varchar")),
        guarded("tidied", column("label", "varchar")),
        guarded("taxed", column("gross")),
        guarded("regions", column("region", "varchar"), column("rate")),
        guarded("loaded", column("state", "varchar")),
        guarded("scored"),
        guarded("renamed", column("old", "integer")),
        guarded("widened", column("n", "integer")),
        guarded("promised"),
        guarded("events", column("a", "integer"), column("b", "integer")),
        guarded("joined", column("state", "varchar", data_tests=["not_null"])),
    ]
    models[-1]["columns"][0]["data_tests"] = ["unique"]
    sales = [
        column("id", "integer", data_tests=["unique", "not_null"]),
        column("cents", "bigint"),
        column("state", "varchar", data_tests=["not_null"]),
    ]
    tables = [{"name": "sales", "columns": sales}, {"name": "refunds"}]
    board = {
        "name": "board",
        "type": "dashboard",
        "owner": {"name": "BI"},
        "depends_on": ["ref('summary')"],
    }
    entries = [changed.get(model["name"], model) for model in models]
    return yaml.dump(
        {"sources": [{"name": "raw", "tables": tables}], "models": entries, "exposures": [board]}
    )


BASE = {
    "dbt_project.yml": EMPTY_PROJECT["dbt_project.yml"] + "vars:\n  other: 1\n  tax: 1.2\n",
    "dcg.yml": "check: {overrides: [{tags: [finance], severity: {values-changed: error}}]}",
    "macros/money.sql": MACROS,
    "seeds/places.csv": "id,region,rate\n1,north,0.5\n2,south,0.25\n",
    "models/schema.yml": properties(),
    "models/staging.sql": STAGING,
    "models/revenue.sql": f"select id, amount from {ref('staging')}",
    "models/summary.sql": f"select id, sum(amount) as total from {ref('revenue')} group by 1",
    "models/free.sql": f"select id, amount from {ref('staging')}",
    "models/stg_states.sql": f"select\n  id,\n  state,\n  cents\nfrom {RAW}",
    "models/states.sql": f"select id, state from {ref('stg_states')}",
    "models/tidied.sql": f"select id, {{{{ dbt.cast(\"{STATE}\", 'text') }}}} as label from {RAW}",
    "models/taxed.sql": f"select id, cents * {{{{ var('tax') }}}}e0 as gross from {RAW}",
    "models/regions.sql": f"select id, region, rate from {ref('places')}",
    "models/loaded.sql": f"{LOADING.format('id')} select id, state from {RAW}",
    "models/scores.py": "def model(dbt, session):\n    return dbt.source('raw', 'sales')\n",
    "models/scored.sql": f"select id from {ref('scores')}",
    "models/renamed.sql": f"select id, id as old from {RAW}",
    "models/widened.sql": f"select id, cast(cents as integer) as n from {RAW}",
    "models/promised.sql": f"select id from {RAW}",
    "models/events.sql": f"{EVENT} from {RAW}\nunion all\nselect id,\n3 as a,\n4 as b from {RAW}",
    "models/joined.sql": f"select s.id, s.state from {RAW} as s",
}
IN_MODELS = {
    "models/schema.yml": properties(
        renamed=guarded("renamed", column("new", "integer")),
        widened=guarded("widened", column("n", "bigint")),
        promised=guarded("promised", column("later")),
    ),
    "seeds/places.csv": BASE["seeds/places.csv"].replace("0.25", "0.3"),
    "models/staging.sql": STAGING.replace("'cents'", "'cents * 100'"),
    "models/stg_states.sql": BASE["models/stg_states.sql"].replace("  state,\n", ""),
    "models/tidied.sql": f"select id, if(1 < id, 'a', 'b')::text label from (select * from {RAW})",
    "models/loaded.sql": f"{LOADING.format('state')} select id, state from {RAW}",
    "models/scores.py": BASE["models/scores.py"] + "EDITED = 1\n",
    "models/renamed.sql": f"select id, id as new from {RAW}",
    "models/widened.sql": f"select id, cast(cents as bigint) as n from {RAW}",
    "models/events.sql": BASE["models/events.sql"].replace("3 as a,\n4 as b", "4 as b,\n3 as a"),
    "models/joined.sql": BASE["models/joined.sql"]
    + "\nleft join {{ source('raw', 'refunds') }} as r on r.sale = s.id",
}
EVERYWHERE = IN_MODELS | {
    "dbt_project.yml": BASE["dbt_project.yml"].replace("1.2", "1.25"),
    "macros/money.sql": MACROS.replace("100.0", "1.0"),
    "models/staging.sql": STAGING,
}


def branch(folder, edits):
    root = make_project(folder, BASE)
    commit_all(root)
    return write_files(root, edits)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return branch(tmp_path_factory.mktemp("queries"), EVERYWHERE)


@pytest.fixture(scope="module")
def report(root):
    return checked(root, "--examples", expect=1)


def about(report, model):
    return [finding for finding in report["findings"] if finding["model"] == model]


def details(finding, label):
    return [line["text"] for line in finding["details"] if line["label"] == label]


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("revenue", [("values-changed", "error", "amount", "macros/money.sql", 4)]),
        ("summary", [("values-changed", "warning", "total", "macros/money.sql", 4)]),
        ("states", [("query-breaks-contract", "error", None, "models/stg_states.sql", 3)]),
        ("taxed", [("values-changed", "warning", "gross", "dbt_project.yml", 6)]),
        ("regions", [("values-changed", "warning", "rate", "seeds/places.csv", 3)]),
        ("loaded", [("rows-changed", "warning", None, "models/loaded.sql", 1)]),
        ("scored", [("query-unread", "warning", None, "models/scores.py", 3)]),
        ("joined", [("rows-changed", "warning", None, "models/joined.sql", 2)]),
        ("tidied", []),
        ("free", []),
        ("staging", []),
    ],
)
def test_each_kind_of_edit_is_reported_where_it_was_made(report, model, expected):
    keys = "rule", "severity", "column", "file", "line"
    assert [tuple(map(finding.get, keys)) for finding in about(report, model)] == expected


def test_what_a_contract_s_finding_says_is_not_said_again(report):
    assert [finding["rule"] for finding in about(report, "renamed")] == ["column-renamed"]
    assert [finding["rule"] for finding in about(report, "widened")] == ["column-widened"]


def test_a_contract_that_is_ahead_of_its_query_only_warns(report):
    found = {finding["rule"]: finding["severity"] for finding in about(report, "promised")}
    assert found == {"column-added": "info", "query-breaks-contract": "warning"}


def test_a_crossed_union(report):
    found = {(finding["rule"], finding["column"]): finding for finding in about(report, "events")}
    assert found.keys() == {
        ("union-columns-crossed", None),
        ("values-changed", "a"),
        ("values-changed", "b"),
    }
    assert found["union-columns-crossed", None]["line"] == 4


def test_a_finding_has_the_two_expressions_the_readers_and_a_row(report):
    (finding,) = about(report, "revenue")
    assert details(finding, "was") == ["`cents / 100.0 AS amount`"]
    assert details(finding, "now") == ["`cents / 1.0 AS amount`"]
    assert details(finding, "affects") == ["summary (model): reads revenue.amount"]
    (example,) = (e for e in report["examples"] if e["fingerprint"] == finding["fingerprint"])
    ((row,),) = example["inputs"].values()
    (old,), (new,) = example["before"], example["after"]
    assert (old["amount"], new["amount"]) == (row["cents"] / 100, row["cents"]) != (0, 0)
    outcome = f"amount was {old['amount']} and is now {new['amount']}"
    assert details(finding, "example") == [f"for cents = {row['cents']} in raw.sales, {outcome}"]


def test_an_example_shows_a_promise_that_no_longer_holds_and_keeps_those_of_its_inputs(report):
    (finding,) = about(report, "joined")
    (broken,) = details(finding, "breaks")
    assert broken.endswith("joined no longer keeps the promise that id is unique")
    examples = [e for e in report["examples"] if e["fingerprint"] == finding["fingerprint"]]
    assert [len(example["inputs"]["raw.refunds"]) for example in examples] == [2, 2]
    sales = [
        row for example in report["examples"] for row in example["inputs"].get("raw.sales", ())
    ]
    assert sales and all(None not in (row["id"], row["state"]) for row in sales)


def test_a_seed_s_own_rows_are_the_example(report):
    assert details(*about(report, "regions"), "example") == ["rate was 0.25 and is now 0.3"]


def test_finding_no_example_changes_nothing(root, report):
    assert details(*about(report, "loaded"), "no example")
    plain = checked(root, expect=1)["findings"]
    keys = "rule", "severity", "fingerprint"
    assert [[*map(f.get, keys)] for f in plain] == [[*map(f.get, keys)] for f in report["findings"]]


@pytest.mark.parametrize("output", ["text", "markdown", "github"])
def test_people_are_told_of_a_cause_once(tmp_path, root, output):
    copy = shutil.copytree(root, tmp_path / "copy")
    write_files(copy, {"dcg.yml": "check: {}"})
    git(copy, "commit", "--quiet", "--message", "Only warn", "dcg.yml")
    text = dcg(copy, "check", "--verbose", f"--format={output}", expect=1).stdout
    assert text.count("cents / 1.0") == 1 and "also reaches: summary.total" in text


def test_a_waiver_holds_until_the_edit_changes(tmp_path, root, report):
    copy = shutil.copytree(root, tmp_path / "copy")
    dcg(copy, "waive", about(report, "revenue")[0]["fingerprint"], "--reason=Cents from now on")
    assert about(checked(copy), "revenue")[0]["waiver"]
    write_files(copy, {"macros/money.sql": MACROS.replace("100.0", "2.0")})
    assert not about(checked(copy), "revenue")[0]["waiver"]


def test_a_slice_and_two_manifests_give_what_a_full_parse_does(tmp_path, monkeypatch):
    root = branch(tmp_path / "project", {})
    dbt(root, "parse", "--target-path", tmp_path / "base")
    dbt(write_files(root, IN_MODELS), "parse", "--target-path", tmp_path / "head")
    whole = checked(root, "--full-parse")["findings"]
    assert [finding["line"] for finding in whole if finding["model"] == "summary"] == [3]
    monkeypatch.setattr(parser, "WORTH_SLICING", 0)
    sliced = checked(root)
    assert sliced["findings"] == whole and any("parsed only" in note for note in sliced["notes"])

    manifests = "--base-manifest", tmp_path / "base", "--head-manifest", tmp_path / "head"
    assert checked(root, *manifests, "--base=main")["findings"] == whole
    alone = checked(tmp_path, *manifests)["findings"]
    told = [{(f["model"], f["rule"], f["column"]) for f in found} for found in (whole, alone)]
    # A manifest holds only a seed's checksum.
    assert told[0] ^ told[1] == {
        ("regions", "values-changed", "rate"),
        ("regions", "rows-changed", None),
    }
    assert json.dumps(alone).count("cents * 100") == 2
