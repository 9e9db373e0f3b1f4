import json

import pytest

from dbt_contracts_gen.dbt_project.manifest import read_manifest
from dbt_contracts_gen.dbt_project.manifest_graph import read_graph
from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.impact.mesh import joined
from dbt_contracts_gen.impact.pii import unmarked_pii
from dbt_contracts_gen.model.consumer import Consumer, Read
from dbt_contracts_gen.model.impact import Effect
from dbt_contracts_gen.model.records import replace
from tests.impact.graphs import graph_of, manifest_of, model, node
from tests.support.projects import CORPUS, dcg, needs_shared, write_files

YES, MAYBE, NO = Effect
T = model("t", "select 1 as a, 2 as b")
FROM_T = "from {{ ref('t') }}"


def effects(graph, column, consumers=(), table=("t",), **options):
    impact = Analysis(graph, consumers).impact(graph.find(*table), column, **options)
    return {reader.name: reader.effect for reader in impact.readers}


def reader(name, *reads):
    return Consumer(name, "team", reads=reads)


@pytest.mark.parametrize(
    ("sql", "more", "reason"),
    [
        (f"select from from {FROM_T} (", {}, "could not be parsed"),
        (f"select {{{{ run_query('x') }}}} {FROM_T}", {}, "perhaps reads"),
        (f"select {{{{ var('unset') }}}} {FROM_T}", {}, "perhaps reads"),
        (f"select {{{{ missing() }}}} {FROM_T}", {}, "cannot be rendered"),
        (f"select {{{{ ''.__class__.__name__ }}}} {FROM_T}", {}, "cannot be rendered"),
        ("dbt.ref('t')", {"language": "python"}, "Python"),
        ("-- depends_on: {{ ref('t') }}\nselect 1 as b", {}, "does not show"),
        (f"select b {FROM_T}", {"config": {"post-hook": [{"sql": "select a from t"}]}}, "hook"),
        (
            f"select b {FROM_T} {{% if is_incremental() %}} where a > 0 {{% endif %}}",
            {"compiled_code": "select b from db.main.t"},
            "its Jinja",
        ),
        (
            f"select {{{{ values_of(ref('t'), 'a') }}}} {FROM_T}",
            {"compiled_code": "select 1 as b from db.main.t"},
            "its Jinja",
        ),
    ],
)
def test_what_cannot_be_resolved_may_be_affected_and_so_may_its_readers(sql, more, reason):
    graph = graph_of(T, model("m", sql, **more), model("n", "select b from {{ ref('m') }}"))
    first, second = Analysis(graph).impact(graph.find("t"), "a").readers
    assert (first.effect, second.effect) == (MAYBE, MAYBE)
    assert reason in first.reason


@pytest.mark.parametrize(
    ("adapter", "sql", "expected"),
    [
        ("duckdb", "select b T {% if is_incremental() %} where a > 0 {% endif %}", YES),
        ("duckdb", "{% snapshot m %}{{ config(x=1) }} select a T{% endsnapshot %}", YES),
        ("duckdb", "select {{ dbt_utils.star(ref('t')) }} T", YES),
        ("duckdb", "select {{ dbt_utils.star(from=ref('t'), except=['A']) }} T", NO),
        ("duckdb", "select b from ({{ dbt_utils.union_relations([ref('t')]) }})", NO),
        ("duckdb", "select lower(a -> 'key') as z T", MAYBE),
        ("duckdb", "select '{{ env_var('HOME') }}' as z, b T; -- done", NO),
        ("snowflake", "select f.value:x::int as z T p, lateral flatten(input => p.a) f", YES),
        ("snowflake", "select a:key.inner as z T", YES),
        ("snowflake", "select object_construct(*) as z T", YES),
        ("snowflake", "select identifier('a') as z T", MAYBE),
        ("snowflake", "select dateadd(day, 1, b) as z T", NO),
        ("bigquery", "select i.x T p, p.a i", YES),
        ("bigquery", "select (select max(x) from unnest(a) x) as z T", YES),
        ("bigquery", "select p.a.* T p", YES),
        ("bigquery", "select b from (select * except (b), 1 as b T)", NO),
        ("databricks", "select y T lateral view explode(a) x as y", YES),
        ("postgres", "select z T p cross join jsonb_array_elements(p.a) as e(z)", YES),
        ("sqlserver", "select top 5 [b] T order by [A]", YES),
        ("redshift", "select i T p, p.a i", YES),
        ("trino", "select x T cross join unnest(a) as e(x)", YES),
        ("clickhouse", "select b T array join a", YES),
        ("an_unknown_adapter", "select b T", NO),
    ],
)
def test_dialects_and_macros(adapter, sql, expected):
    graph = graph_of(T, model("m", sql.replace(" T", f" {FROM_T}")), adapter=adapter)
    assert effects(graph, "a") == {"m": expected}


@pytest.mark.parametrize(
    "more",
    [
        {"constraints": [{"type": "foreign_key", "to": "ref('t')", "to_columns": ["a"]}]},
        {"config": {"post-hook": [{"sql": "select a from {{ ref('t') }}"}]}},
    ],
)
def test_a_parent_of_a_foreign_key_or_a_hook_matters_only_by_the_columns_named(more):
    graph = graph_of(T, model("m", "select 1 as b", parents=["model.shop.t"], **more))
    assert (effects(graph, "a"), effects(graph, "b")) == ({"m": MAYBE}, {"m": NO})


def test_only_descendants_that_the_column_reaches_are_parsed():
    graph = graph_of(
        T,
        model("other", "select 1 as a"),
        model("m", "select b from {{ ref('t') }} join {{ ref('other') }} using (k)"),
        model("n", "select * from {{ ref('m') }}"),
    )
    analysis = Analysis(graph)
    analysis.impact(graph.find("t"), "a")
    assert list(analysis.lineage._known) == ["model.shop.m"]


def test_a_long_chain_needs_no_recursion():
    chain = [model(f"m{n}", f"select * from {{{{ ref('m{n - 1}') }}}}") for n in range(1, 1100)]
    graph = graph_of(model("m0"), *reversed(chain))
    assert set(effects(graph, None, table=("m0",)).values()) == {YES}


def test_pinned_and_unpinned_readers():
    graph = graph_of(
        model("t", version=1, latest=1),
        model("t", version=2, latest=1),
        model("old", "select a from {{ ref('t', v=1) }}"),
        model("new", "select a from {{ ref('t', v=2) }}"),
        model("free", f"select a {FROM_T}", parents=["model.shop.t.v1"]),
    )
    consumers = reader("pins", Read("t", "1", ("a",))), reader("follows", Read("t", None, ("a",)))
    assert effects(graph, "a", consumers, ("t", "2")) == {"new": YES}
    assert set(effects(graph, "a", consumers, ("t", "1"))) == {"old", "free", "pins", "follows"}
    moved = effects(graph, None, consumers, ("t", "1"), unpinned_only=True)
    assert moved == {"old": NO, "pins": NO, "free": YES, "follows": YES}


def test_consumers_and_exposures_are_judged_by_the_columns_that_they_state():
    stated = {"data_consumer": {"name": "gone", "columns": {"m": ["b"]}}}
    graph = graph_of(
        T,
        model("m", f"select a as z, b {FROM_T}"),
        node("exposure", "vague", "model.shop.m"),
        node("exposure", "stated", "model.shop.m", meta=stated),
        node("exposure", "twin", "model.shop.m", meta={"data_consumer": {"name": "renamed"}}),
    )
    consumers = [
        reader("renamed", Read("m", None, ("Z",))),
        reader("spared", Read("m", None, ("b",))),
        reader("silent", Read("t")),
    ]
    expected = {"m": YES, "renamed": YES, "vague": MAYBE, "silent": MAYBE, "spared": NO}
    assert effects(graph, "a", consumers) == expected | {"stated": NO}


def test_a_nested_field():
    graph = graph_of(
        T, model("city", f"select a.city {FROM_T}"), model("all", f"select a {FROM_T}")
    )
    consumers = [reader(c, Read("t", None, (c,))) for c in ("a", "a.city", "a.zip")]
    expected = {"city": YES, "all": MAYBE, "a": YES, "a.city": YES, "a.zip": NO}
    assert effects(graph, "a.city", consumers) == expected


def test_metrics_follow_their_measures_and_filters():
    semantic = "semantic_model.shop.s"
    graph = graph_of(
        T,
        node(
            "semantic_model",
            "s",
            "model.shop.t",
            dimensions=[{"name": "size", "expr": "a > 1"}],
            measures=[{"name": "total", "expr": "a * 2"}, {"name": "b"}],
        ),
        node("metric", "summed", semantic, type_params={"measure": {"name": "total"}}),
        node("metric", "other", semantic, type_params={"measure": {"name": "b"}}),
        node("metric", "cut", semantic, filter={"where": "{{ Dimension('thing__size') }}"}),
        node("metric", "derived", "metric.shop.summed"),
    )
    assert effects(graph, "a") == {"s": YES, "summed": YES, "cut": YES, "derived": YES, "other": NO}


def test_another_project_reads_by_ref_or_by_source():
    theirs = graph_of(
        model("by_ref", f"select a {FROM_T}", project="fin"),
        node("source", "t", project="fin", source_name="shop", identifier="t"),
        model(
            "by_source",
            "select * from {{ source('shop', 't') }}",
            project="fin",
            parents=["source.fin.t"],
        ),
        model("spared", f"select b {FROM_T}", project="fin"),
        project="fin",
    )
    for ours in (T, model("t", version=1, latest=1)):
        graph = joined(graph_of(ours), [theirs])
        assert effects(graph, "a") == {"by_ref": YES, "by_source": YES, "spared": NO}
        assert {r.party for r in Analysis(graph).impact(graph.find("t")).readers} == {"fin"}


def test_pii_is_followed_by_value_to_public_models():
    def marked(**marks):
        return {"columns": {n: {"name": n, "config": {"meta": meta}} for n, meta in marks.items()}}

    sql = "select lower(z) as plain, count(z) as n, z is null as blank, md5(z) as hashed, z as told"
    graph = graph_of(
        model("t", **marked(a={"pii": True})),
        model("inner", f"select a as z, b {FROM_T} where a <> ''"),
        model(
            "shown",
            sql + ", b from {{ ref('inner') }}",
            access="public",
            **marked(hashed={"pii": False}, told={"classification": "restricted"}),
        ),
        model("next", "select hashed, told from {{ ref('shown') }}", access="public"),
    )
    found = {(change.subject, change.origin) for change in unmarked_pii(graph)}
    assert found == {("shown.plain", "t.a"), ("next.told", "t.a")}


@pytest.fixture
def impact(tmp_path):
    nodes = (
        node("source", "people", source_name="raw", columns={"full": {"name": "full"}}),
        model(
            "t",
            "select full_ as a, 2 as b from {{ source('raw', 'people') }}",
            parents=["source.shop.people"],
        ),
        model(
            "u",
            "select 1 as k",
            config={"contract": {"enforced": True}},
            columns={"k": {"name": "k"}},
        ),
        model(
            "m", f"select a || k as z {FROM_T}, {{{{ ref('u') }}}}", meta={"owner": '"] @all <b>'}
        ),
        model("spared", f"select b {FROM_T}"),
    )
    write_files(tmp_path, {"manifest.json": manifest_of(*nodes)})
    return lambda *words, **more: dcg(tmp_path, "impact", *words, "--manifest", ".", **more).output


def test_the_unaffected_are_counted_and_named_on_request(impact):
    assert "spared" not in impact("t.a")
    assert impact("t.a").endswith("Affected: 1 model. Unaffected: 1 model.\n")
    assert "spared (model): reads only other columns" in impact("t.a", "--all")
    (found,) = json.loads(impact("raw.people.full_", "--format", "json"))["impacts"]
    assert [(r["name"], r["columns"]) for r in found["readers"]] == [("m", ["z"]), ("t", ["a"])]
    assert found["counts"]["unaffected"] == {"model": 1}


def test_an_owners_name_stays_text_in_markdown_and_mermaid(impact):
    text = impact("t.a", "--format", "markdown")
    assert 'n1["m (model, #34;#93; #64;all #60;b#62;)"]' in text
    assert "@all" not in text
    assert "<b>" not in text


def test_upstream_shows_where_there_is_no_contract(impact):
    assert impact("m.z", "--upstream").splitlines() == [
        "m.z (model, no contract)",
        "  <- t.a (model, no contract)",
        "    <- raw.people.full_ (source, no contract)",
        "  <- u.k (model, contract): not made from any column of a parent",
        "No contract: m, t, raw.people.",
    ]


@pytest.mark.parametrize(
    ("subject", "message"),
    [("spard", "did you mean `spared`"), ("t.c", "t has no column `c`"), ("", "no model")],
)
def test_an_unknown_subject_is_an_error(impact, subject, message):
    assert message in impact(subject, expect=2)


@needs_shared
def test_real_manifests_resolve_alike_from_compiled_and_from_raw_sql():
    compared = 0
    for path in sorted((CORPUS / "manifests").iterdir()):
        graph = read_graph(read_manifest(path))
        raw = replace(graph, nodes={k: replace(n, compiled=None) for k, n in graph.nodes.items()})
        analyses = Analysis(graph), Analysis(raw)
        for table in (n for n in graph.nodes.values() if n.package == graph.project):
            for column in table.columns:
                sure, rendered = ({r.id for r in a.impact(table, column).hurt} for a in analyses)
                assert sure <= rendered, (path.name, table.id, column)
                compared += len(sure)
    assert compared > 200
