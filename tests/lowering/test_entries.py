"""The shape of what is written: constraints, tests, versions and dbt's changing syntax."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import Environment

from dbt_contracts_gen.generation.coverage import summary
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.escaping import decode_argument, encode_argument, escape_jinja
from dbt_contracts_gen.model.project import ExistingModel, ModelFile, ProjectFacts
from tests.support.contracts import column_of, dcs, lowered, odcs, version_of

ID = {"type": "long"}
KEYED = odcs(
    {"name": "b", "logicalType": "string", "primaryKey": True, "primaryKeyPosition": 2},
    {"name": "order", "logicalType": "string", "primaryKey": True, "primaryKeyPosition": 1},
)


def names(holder, key="data_tests"):
    return [next(iter(test)) for test in holder.get(key, [])]


def keys(**dbt):
    return {"config": {"dbt": dbt}}


def existing(path="models/t.sql", **config):
    file = ModelFile("t", path, **config)
    return ProjectFacts({"t": ExistingModel({None: file})}, {"t": file})


def test_a_composite_key_is_one_constraint_and_one_test_in_key_order():
    version = version_of(lowered(KEYED))
    assert version["constraints"] == [{"type": "primary_key", "columns": ['"order"', "b"]}]
    assert version["data_tests"][0]["dcg_unique_combination"]["arguments"] == {
        "columns": ['"order"', "b"]
    }
    assert [names(column) for column in version["columns"]] == [["not_null"], ["not_null"]]


@pytest.mark.parametrize(
    ("adapter", "extra", "enforced"),
    [
        ("postgres", {}, True),
        ("snowflake", {"warn_unenforced": False}, False),
        ("databricks", {"name": "t_v1_order_b_primary_key", "warn_unenforced": False}, False),
        ("redshift", None, False),
    ],
)
def test_a_key_is_declared_as_each_adapter_needs_and_always_tested(adapter, extra, enforced):
    result = lowered(KEYED, adapter=adapter)
    written = version_of(result).get("constraints", [None])[0]
    assert extra == (written and {k: v for k, v in written.items() if k not in ("type", "columns")})
    assert result.enforcements[0].constraint is enforced
    assert "t_v1_unique_key" in result.enforcements[0].tests


def test_a_view_gets_tests_and_no_constraints():
    column = column_of(dcs({"id": ID | {"primaryKey": True}}, type="view"))
    assert (names(column), "constraints" in column) == (["not_null", "unique"], False)


def test_tests_that_repeat_a_constraint_can_be_left_out():
    column = column_of(dcs({"id": ID | {"required": True}}), test_constraints=False)
    assert (names(column), column["constraints"]) == ([], [{"type": "not_null"}])


def test_a_foreign_key_constraint_is_opt_in():
    fields = {"up": ID | {"references": "t.id"}, "id": ID}
    assert "constraints" not in column_of(dcs(fields))
    constraint = column_of(dcs(fields, **keys(foreign_keys=True)))["constraints"][0]
    assert constraint == {"type": "foreign_key", "to": "ref('t', v=1)", "to_columns": ["id"]}


def test_each_release_gets_its_own_syntax():
    document = dcs({"id": ID | {"enum": [1], "pii": True}})
    old, new = column_of(document, dbt=(1, 7)), column_of(document, dbt=(1, 10, 8))
    test = {"name": "t_v1_id_accepted_values"}
    arguments = {"values": [1], "quote": False}
    assert (old["tests"], old["meta"]) == ([{"accepted_values": test | arguments}], {"pii": True})
    assert new["data_tests"] == [{"accepted_values": test | {"arguments": arguments}}]
    assert new["config"] == {"meta": {"pii": True}}


@pytest.mark.parametrize(
    ("own", "written"),
    [(None, "append_new_columns"), ("ignore", "append_new_columns"), ("fail", None)],
)
def test_an_incremental_model_gets_a_valid_on_schema_change(own, written):
    facts = existing(materialized="incremental", on_schema_change=own)
    result = lowered(dcs({"id": ID}), facts=facts)
    assert result.models[0].entry["config"].get("on_schema_change") == written
    assert bool(result.remarks) is bool(written)


@pytest.mark.parametrize(
    "facts", [existing(materialized="materialized_view"), existing("models/t.py")]
)
def test_what_dbt_cannot_enforce_is_reported_and_tested(facts):
    result = lowered(dcs({"id": ID | {"required": True}}), facts=facts)
    assert [remark.rule for remark in result.remarks] == ["contract-unenforceable"]
    assert names(version_of(result)) == ["dcg_columns"]
    assert "constraints" not in version_of(result)["columns"][0]


def test_versions_and_enforcement_can_each_be_turned_off():
    entry = (
        lowered(dcs({"id": ID | {"required": True}}, **keys(versioned=False, enforce=False)))
        .models[0]
        .entry
    )
    assert "versions" not in entry
    assert entry["config"]["contract"] == {"enforced": False}
    assert (names(entry["columns"][0]), "constraints" in entry["columns"][0]) == (
        ["not_null"],
        False,
    )


def layout(result):
    entry = result.models[0].entry
    versions = [(v["v"], v["defined_in"], v["config"].get("alias")) for v in entry["versions"]]
    return entry["latest_version"], versions


def majors(*numbers, **model):
    return [dcs({"id": ID}, version=f"{number}.0.0", **model) for number in numbers]


def versioned(latest, **stems):
    files = {v[1:]: ModelFile(stem, f"models/{stem}.sql") for v, stem in stems.items()}
    tables = {v: file.stem for v, file in files.items()}
    return ProjectFacts(
        {"t": ExistingModel(files, tables, latest)}, {f.stem: f for f in files.values()}
    )


def test_the_first_version_keeps_the_plain_table_name():
    assert layout(lowered(*majors(0))) == (1, [(1, "t", "t")])
    assert layout(lowered(*majors(3, 2))) == (3, [(2, "t", "t"), (3, "t_v3", None)])


def test_adding_a_version_moves_no_reader():
    assert layout(lowered(*majors(1, 2), facts=versioned("1", v1="t")))[0] == 1
    assert layout(lowered(*majors(1, 2), facts=existing()))[0] == 1
    promoted = majors(1) + majors(2, **keys(latest=True))
    assert layout(lowered(*promoted, facts=versioned("1", v1="t")))[0] == 2


def test_retiring_the_first_version_moves_no_table():
    facts = versioned("2", v1="t", v2="t_v2")
    assert layout(lowered(*majors(2), facts=facts)) == (2, [(2, "t_v2", None)])


def test_a_major_bumped_in_place_keeps_its_sql():
    result = lowered(*majors(2), facts=versioned("1", v1="t"))
    assert (layout(result), result.models[0].starters) == ((2, [(2, "t", "t")]), ())


def test_two_versions_never_share_a_physical_name():
    column = {"name": "id", "logicalType": "integer"}
    both = [odcs(column, physicalName="sales", top={"version": v}) for v in ("1.0.0", "2.0.0")]
    assert layout(lowered(*both))[1] == [(1, "t", "sales"), (2, "t_v2", "sales_v2")]


def test_the_date_is_on_the_version_and_in_utc():
    result = lowered(dcs({"id": ID}, **keys(deprecation_date="2090-01-01")))
    assert version_of(result)["deprecation_date"] == "2090-01-01T00:00:00Z"


def sql_check(query):
    return dcs({"id": ID}, quality=[{"type": "sql", "query": query, "mustBe": 0}])


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        (majors(1, 1), "described twice"),
        (majors(1, 2, **keys(latest=True)), "both say `latest: true`"),
        ([dcs({})], "has no columns"),
        ([dcs({'a"b': ID})], "cannot quote"),
        ([dcs({"{{ x }}": ID})], "cannot quote"),
        ([dcs({"id": ID}, **keys(defined_in="../../x"))], "cannot name a model file"),
        ([dcs({"id": ID}, **keys(alias="{{ x }}"))], "cannot name a table"),
        ([dcs({"id": ID | {"enum": ["one"]}})], "cannot be one"),
        ([dcs({"id": ID | {"minimum": "low"}})], "is not a number"),
        ([dcs({"id": {"type": "date", "minimum": "31/01/2024"}})], "is not a date"),
        ([dcs({"id": {"type": "text", "pattern": "(a"}})], "no regular expression"),
        ([sql_check("select 1 from {modle}")], "did you mean `model`"),
        ([sql_check("select {field} from {model}")], "has no meaning"),
        ([sql_check("select 1; drop table x")], "one statement"),
        ([dcs({"id": ID}, type="view", **keys(audit=True))], "only SQL tables"),
    ],
)
def test_what_we_would_have_to_guess_is_a_located_error(documents, cause):
    with pytest.raises(DcgError, match=cause) as error:
        lowered(*documents)
    assert error.value.at.path[:2] == ("models", "t")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("select 'from t' from t /* t */", "select 'from t' from __model__"),
        (
            "select count(*) from t a join T b using (id)",
            "select count(*) from __model__ a join __model__ b using (id)",
        ),
        ("SELECT t.id FROM db.s.t", "SELECT t.id FROM __model__ as t"),
        ("select 't' as t from t x", "select 't' as t from __model__ x"),
        (
            "with t as (select * from t) select 1 from t",
            "with t as (select * from __model__) select 1 from t",
        ),
        (
            "select 1 from \"{model}\" where id ~ 'x{2}{b}'",
            "select 1 from __model__ where id ~ 'x{2}{b}'",
        ),
    ],
)
def test_only_table_names_are_replaced_in_a_query(query, expected):
    test = version_of(lowered(sql_check(query)))["data_tests"][0]["dcg_sql"]
    assert test["arguments"]["query"] == expected


def test_what_cannot_be_tested_is_listed():
    field = {"type": "text", "required": True, "pattern": "a(?=b)", "references": "gone.id"}
    levels = {"servicelevels": {"retention": {"period": "P1Y"}}}
    quality = [{"type": "text", "description": "Be good."}, {"type": "custom", "engine": "soda"}]
    text = summary(lowered(dcs({"id": field}, quality=quality, top=levels)).enforcements)
    assert text.startswith("1 of 6 promises enforced (1 by constraints, 0 by tests).")
    for words in ("cannot use `(?=`", "no gone", "Be good.", "soda check", "retention: P1Y"):
        assert words in text


def test_a_model_name_cannot_leave_the_project():
    assert lowered(dcs({"id": ID}, name="../../etc/x")).models[0].starters[0].stem == "_etc_x"


PIECES = [
    "{",
    "}",
    "%",
    "#",
    "'",
    " ",
    "\n",
    "a",
    "raw",
    "endraw",
    "&#123;",
    "ref(",
    ")",
    "\\",
    "-",
]
TRICKY = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@given(TRICKY, st.integers(1, 2))
def test_escaped_text_survives_jinja(text, passes):
    rendered = escape_jinja(text, passes)
    for _ in range(passes):
        rendered = Environment(keep_trailing_newline=True).from_string(rendered).render()
    assert rendered == text


@given(TRICKY)
def test_an_encoded_argument_has_nothing_for_jinja_to_change(text):
    encoded = encode_argument(text)
    assert Environment().from_string(encoded).render() == encoded
    assert decode_argument(encoded) == text


@pytest.mark.parametrize(
    ("document", "facts", "fix"),
    [
        (dcs({"id": ID}, name="T"), existing(), "name: t"),
        (dcs({"id": ID}, name="u", **keys(alias="t")), existing(), "name: t"),
        (dcs({"id": ID}), ProjectFacts(other_refs=frozenset("t")), "a seed or a snapshot"),
    ],
)
def test_no_starter_is_written_for_a_table_that_the_project_already_builds(document, facts, fix):
    with pytest.raises(DcgError, match=fix):
        lowered(document, facts=facts)


def test_a_default_view_becomes_a_table_with_one_warning():
    [remark] = lowered(dcs({"id": ID}), facts=existing()).remarks
    assert remark.rule == "materialized-as-table"
    assert lowered(dcs({"id": ID}), facts=versioned("1", v1="t")).remarks == ()
    assert lowered(dcs({"id": ID}), facts=existing(materialized="view")).remarks == ()
