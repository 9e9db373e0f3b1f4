"""Soda's and dbt's checks as promises, and the checks that cannot run."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dbt_contracts_gen import sql
from dbt_contracts_gen.adapters import all_adapters
from dbt_contracts_gen.compare.contracts import diff_contracts
from dbt_contracts_gen.generation.lower.runnable import MODEL, is_plain
from dbt_contracts_gen.generation.lowered import Target
from dbt_contracts_gen.generation.lowering import lower
from dbt_contracts_gen.model.project import ProjectFacts
from dbt_contracts_gen.rules import Context, judge
from dbt_contracts_gen.settings.generate import GenerateSettings
from tests.support.contracts import dcs, lowered, read, version_of
from tests.support.projects import dcg, write_files

FIELDS = {
    "id": {"type": "integer"},
    "name": {"type": "text"},
    "sent": {"type": "timestamp"},
    "came": {"type": "timestamp_ntz"},
}
LEVELS = {
    "retention": {"period": "P1Y", "timestampField": "t.sent"},
    "latency": {
        "threshold": "2h",
        "sourceTimestampField": "t.sent",
        "processedTimestampField": "t.came",
    },
}


def custom(engine, body):
    return dcs(FIELDS, quality=[{"type": "custom", "engine": engine, "implementation": body}])


def query(text, **more):
    return dcs(FIELDS, quality=[{"type": "sql", "query": text, "mustBe": 0}], **more)


def rule(text):
    return dcs(FIELDS, config={"dbt": {"rules": [{"expression": text}]}})


def two_tables(*checks):
    quality = {"type": "SodaCL", "specification": {"checks for other": list(checks)}}
    document = dcs(FIELDS, top={"quality": quality, "servicelevels": LEVELS})
    document["models"]["other"] = {"fields": FIELDS}
    return document


@pytest.mark.parametrize(
    ("document", "why", "is_written", "warns"),
    [
        (query("id > 0"), "not a query", False, True),
        (query("count(*)"), "not a query", False, True),
        (query("delete from {model}"), "not a query", False, True),
        (query("selct count(*) from {model}"), "parsed", False, True),
        (query("select count(* from {model}"), "brackets", False, True),
        (query("select count(*) from {{ ref('t') }}"), "Jinja", False, True),
        (query("select min(id), max(id) from {model}"), "one column", False, True),
        (query("select * from t where id < 0"), "one column", False, True),
        (query("select count(*) from t where weight < 0"), "no column `weight`", False, True),
        (query("select count(*) where id < 0"), "no table", False, True),
        (query("select id from {model} where id < 0"), "returns rows", True, True),
        (query("select count(*) from elsewhere"), "no elsewhere", True, True),
        (query("select count(*) from {model} where"), "parsed", True, True),
        (rule("weight > 0"), "no column `weight`", False, True),
        (rule("sum(id) > 0"), "on one row", False, True),
        (custom("soda", "missing_count(weight) = 0"), "no column `weight`", False, True),
        (custom("soda", {"checks for gone": ["row_count > 0"]}), "no table `gone`", False, True),
        (custom("soda", "row_count"), "no threshold", False, True),
        (custom("soda", "a: [1"), "not valid YAML", False, True),
        (custom("soda", {"failed rows": {"fail condition": "a > 1"}}), "`a`", False, True),
        (
            custom("soda", {"n = 0": {"n query": "select 1; select 2"}}),
            "one statement",
            False,
            True,
        ),
        (custom("soda", "anomaly score for row_count < default"), "kind of check", False, False),
        (custom("soda", "row_count > ${least}"), "variable", False, False),
        (custom("soda", {"checks for t [daily]": ["row_count > 0"]}), "filters", False, False),
        (custom("soda", {"missing_count(id) = 0": {"missing regex": "a"}}), "option", False, False),
        (custom("dbt", "my_own_test"), "model's YAML", False, False),
        (
            custom("dbt", {"unique": {"column_name": "id", "error_if": ">5"}}),
            "error_if",
            False,
            False,
        ),
    ],
)
def test_what_cannot_run_is_listed_and_never_counted(document, why, is_written, warns):
    result = lowered(document)
    [enforcement] = result.enforcements
    assert why in enforcement.gap
    assert ("data_tests" in version_of(result)) == is_written
    assert bool([*result.remarks, *read(document).remarks]) == warns


@pytest.mark.parametrize(
    "document",
    [
        query("-- none\nwith late as (select id as n from t) select count(n) from late"),
        query("(select count(*) from {model}) - (select count(id) from {model})"),
        query("select count(*) from t a where exists (select 1 from t b where b.id = a.id + 1)"),
        query("select count(*) from {model} where date_diff('day', sent, current_date) > 1"),
        query("select count(*) from raw.elsewhere where weight < 0"),
        query("select count(*) from t where weight < 0", config={"dbt": {"source": "raw"}}),
        query("select count(*) from {model} where name = '{{ ('"),
        rule("id <= (select max(id) from elsewhere)"),
    ],
)
def test_a_sound_query_raises_no_doubt(document):
    result = lowered(document)
    assert [one.gap for one in result.enforcements] == [None] and not result.remarks


@pytest.mark.parametrize(
    "where", ["", " where id > 0 and name in ('', '')", " where not (id <> 1 )"]
)
@pytest.mark.parametrize("value", ["count(*)", "sum(id) as total", "count(distinct name)"])
def test_what_is_told_without_the_parser_passes_it_too(value, where):
    text, columns = f"select {value} from {MODEL}{where}", frozenset(FIELDS)
    assert is_plain(text, columns) and not is_plain(f"{text} where", columns)
    assert sql.fault_in_check(text, ("duckdb",), MODEL, columns, is_zero=True) is None


@pytest.mark.parametrize("adapter", all_adapters(), ids=lambda adapter: adapter.name)
def test_every_warehouse_gets_sql_that_parses(adapter):
    checks = ("avg_length(name) > 1", "duplicate_percent(id, name) < 5%")
    result = lowered(two_tables(*checks), adapter=adapter.name)
    assert [one.gap for one in result.enforcements] == [None] * 4
    [entry] = [model.entry for model in result.models if model.entry["name"] == "t"]
    for test in entry["versions"][0]["data_tests"]:
        text = f"select 1 from t where {test['dcg_expression']['arguments']['expression']}"
        assert sql.tables_in(text, (adapter.dialect,))


ODD = st.recursive(
    st.sampled_from([None, True, -1, 0.5, "", "id", "name", "when > 1", "ref('t')", "it's", "("]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("min"), inner),
    max_leaves=3,
)
CHECKS = {
    "soda": (
        "row_count|row_count > 1|missing_count(id) = 0|invalid_percent(name) < 5|schema|type"
        "|invalid_count(id) = 0|duplicate_count() = 0|freshness(sent)|failed rows|checks for t",
        "filter|warn|fail|valid values|valid regex|valid format|valid min|valid length|name"
        "|missing values|invalid values|fail condition|fail query",
    ),
    "dbt": (
        "unique|accepted_values|relationships|accepted_range|recency|columns|tests|test_name"
        "|expression_is_true|unique_combination_of_columns|foreign_key|not_null_proportion",
        "column_name|values|to|field|where|config|arguments|min_value|expression|name|to_condition"
        "|combination_of_columns|fk_column_name|pk_table_name|at_least",
    ),
}


@pytest.mark.parametrize("engine", CHECKS)
@given(data=st.data())
def test_no_block_stops_generation(engine, data):
    checks, options = (st.sampled_from(words.split("|")) for words in CHECKS[engine])
    lowered(custom(engine, {data.draw(checks): data.draw(ODD | st.dictionaries(options, ODD))}))


def rules_fired(before, after):
    changes = diff_contracts([read(before)], [read(after)], "duckdb")
    return sorted(finding.rule for finding in judge(changes, Context(None)))


@pytest.mark.parametrize(
    ("checks", "fired"),
    [
        (["row_count  >  5", {"missing_count(id) = 0": {"name": "Filled"}}], []),
        (["row_count > 9", "missing_count(id) = 0"], ["guarantee-tightened"]),
        (["row_count > 1", "missing_count(id) = 0"], ["check-removed"]),
        (["row_count > 5"], ["check-removed"]),
    ],
)
def test_a_block_is_judged_by_what_it_says(checks, fired):
    before = two_tables("row_count > 5", "missing_count(id) = 0")
    assert rules_fired(before, two_tables(*checks)) == fired


def test_a_looser_block_is_told_by_its_two_texts_as_stored_waivers_expect():
    sides = ([read(custom("soda", f"row_count > {n}"))] for n in (5, 1))
    [finding] = judge(diff_contracts(*sides, "duckdb"), Context(None))
    assert finding.facts == tuple(f"soda check: row_count > {n}  row_count > {n}" for n in (5, 1))


def test_a_promise_may_move_between_a_block_and_the_standards_own_keys():
    native = dcs(FIELDS | {"id": {"type": "integer", "required": True}})
    block = custom("dbt", {"not_null": {"column_name": "id"}})
    assert rules_fired(native, block) == rules_fired(block, native) == []


def test_a_latency_that_loses_its_second_column_is_reported():
    half = {"latency": {"threshold": "2h", "sourceTimestampField": "t.sent"}}
    sides = (dcs(FIELDS, top={"servicelevels": LEVELS | one}) for one in ({}, half))
    assert rules_fired(*sides) == ["service-level-changed"]


@pytest.mark.parametrize("standard", ["dcs", "odcs"])
def test_an_export_keeps_every_promise(tmp_path, standard):
    contract = read(two_tables("row_count > 5", "values in (id) must exist in t (id)"))
    write_files(tmp_path, {"c.json": json.dumps(contract.document)})
    exported = read(dcg(tmp_path, "export", tmp_path / "c.json", "--format", standard).stdout)
    assert [t.promises for t in exported.interfaces] == [t.promises for t in contract.interfaces]


def test_without_derived_promises_a_contract_generates_what_it_did_before_they_had_tests():

    contract = read(two_tables("row_count > 5")).without_derived()
    result = lower([contract], ProjectFacts(), Target("duckdb"), GenerateSettings())
    assert "data_tests" not in str([model.entry for model in result.models])
    assert len(result.enforcements) == 3 and all(one.gap for one in result.enforcements)
