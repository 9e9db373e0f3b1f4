"""What decides a model's result and is not written in its query."""

import pytest

from dbt_contracts_gen.model.graph import SqlFacts
from dbt_contracts_gen.model.records import replace
from tests.sql.projects import answer, graph, verdict_of
from tests.sql.test_jinja import PROMISED, SOURCES, project, said

MART = "select id, n from @staging"
BATCHES = {"materialized": "incremental", "storage": "incremental_strategy: microbatch"}


def test_a_macro_or_a_variable_that_only_a_skipped_branch_uses():
    code = (
        "select id, n {% if var('cents', 0) %} {{ f() }} * {{ var('k') }} {% endif %} from @staging"
    )

    def side(body="* 100", k=1):
        return project(code, macros=f"{{% macro f() %}}{body}{{% endmacro %}}", variables={"k": k})

    assert answer(verdict_of(side(), side(body="* 1000"))) == "unread"
    assert answer(verdict_of(side(), side(k=2))) == "unread"
    assert answer(verdict_of(side(), side(body="\n  *100"))) == "same"


def test_what_a_loop_puts_between_its_items():
    code = """{% set tests = [] %}
        {% for v in run_query('q') %}{% do tests.append('n = ' ~ v) %}{% endfor %}
        select id, n from @staging where {{ tests | join(' or ') }}"""
    assert said(code, "' or '", "' and '") == "rows"


def test_a_microbatch_model_reads_one_batch_of_a_parent_with_an_event_time():
    def side(event_time, call=""):
        models = {
            "staging": "select id, n, ts from @t",
            "mart": f"select id, n from {{{{ ref('staging'){call} }}}}",
        }
        return graph(models, SOURCES, PROMISED, mart=BATCHES, staging={"event_time": event_time})

    assert answer(verdict_of(side("ts"), side(None))) == "rows"
    assert answer(verdict_of(side("ts"), side("ts", ".render()"))) == "rows"
    assert answer(verdict_of(side(None), side(None, ".render()"))) == "same"


def test_a_hook_follows_the_model_that_it_reads():
    hook = {
        "hooks": "delete from {{ this }} where id in (select id from {{ ref('staging') }})",
        "parents": ("source.shop.raw.t", "model.shop.staging"),
    }

    def side(staging):
        models = {"staging": staging, "mart": "select id, n from @t"}
        return graph(models, SOURCES, PROMISED, mart=hook)

    base = side("select id from @t")
    assert answer(verdict_of(base, side("select id from @t where n > 1"))) == "rows"
    assert answer(verdict_of(base, side("select id, ts from @t"))) == "same"


def test_a_hook_may_add_a_column():
    hook = {"hooks": "alter table {{ this }} add column z integer"}
    assert said(MART, "id, n", "id, z as n", settings=hook) == ["n"]
    assert said(MART, "id, n", "id, z as n") == "breaks"


@pytest.mark.parametrize("name", ["fee", "{{ target.schema }}.FEE", "if not exists `a-b`.c.fee"])
@pytest.mark.parametrize("place", ["macro", "hook"])
def test_a_function_that_the_project_creates(name, place):
    def side(fee, other):
        text = f"create or replace function {name}(x) as {fee}; create function other() as {other}"
        code = "select id, Fee(n) as n from @staging"
        if place == "macro":
            return project(code, macros=f"{{% macro setup() %}}{text}{{% endmacro %}}")
        return replace(project(code), facts=SqlFacts(setup={"operation": text}))

    (unread,) = verdict_of(side("x", 1), side("x * 2", 1)).unread
    assert unread.reason == "it calls the function fee, whose definition was edited"
    assert answer(verdict_of(side("x", 1), side("x", 2))) == "same"


@pytest.mark.parametrize(
    ("value", "address", "expected"),
    [
        ("'{{ ref('staging') }}'", ("db", "main", "other"), ["n"]),
        ("'{{ ref('staging') }}'", ("db", "other", "staging"), "unread"),
        ("{{ 'n' }}", ("db", "other", "other"), "same"),
    ],
)
def test_a_parent_s_address_as_a_value(value, address, expected):
    code = f"select id, {value} as n from @staging"
    moved = project(code, settings={"address": address})
    assert answer(verdict_of(project(code), moved)) == expected


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ("{% if target.name == 'dev' %} n {% elif target.name == 'prod' %} n {% endif %}", ["n"]),
        ("{% if env_var('N', 'y') == 'y' %} n {% else %} gone as n {% endif %}", ["n"]),
        ("n {% if env_var('MORE', '') %}, ts {% endif %}", "same"),
        ("{% if target.name == 'dev' %} n {% endif %}", "breaks"),
        ("{% if target.name == 'prod' %} gone as n {% else %} n {% endif %}", "breaks"),
        ("{% if env_var('N', '') %} gone as n {% else %} -gone as n {% endif %}", "breaks"),
    ],
)
def test_only_a_run_that_is_sure_to_happen_blocks(items, expected):
    assert said(MART, "n from", f"{items} from") == expected


def test_a_model_may_be_named_without_an_alias_whatever_the_case_folds_to():
    code = "select staging.id, staging.n from @staging"
    for adapter in ("snowflake", "postgres", "bigquery"):
        sides = project(MART, adapter=adapter), project(code, adapter=adapter)
        assert answer(verdict_of(*sides)) == "same"


def test_a_union_of_unions_does_not_double_at_each_step():
    steps = (
        f"u{n + 1} as (select * from u{n} union all select id, n + 1 from u{n})" for n in range(30)
    )
    code = f"with u0 as ({MART}), {', '.join(steps)} select * from u30"
    assert said(code, "select id, n from", "select id, -n as n from") == ["n"]


def test_a_macro_that_insists_on_columns_of_a_table_that_lists_none():
    code = """{% set found = [] %}
        {% for c in adapter.get_columns_in_relation(source('raw', 't')) if c.name in ['id', 'n'] %}
        {% do found.append(c.name) %}{% endfor %}
        {% if not found %}{{ exceptions.raise_compiler_error('none') }}{% endif %}
        select {{ found | join(', ') }} from @t"""
    assert said(code, "select", "select distinct") == "rows"


def test_a_select_item_settles_a_name_that_two_tables_have():
    code = "select a.id, b.n from @staging a join @staging b on a.ts = b.ts"
    assert said(code, "= b.ts", "= b.ts qualify n = max(n) over ()", adapter="bigquery") == "rows"
    assert said(code, "= b.ts", "= b.ts where n > 1", adapter="bigquery") == "breaks"


@pytest.mark.parametrize(
    ("after", "recomputed"),
    [
        ("select id, n * 100 as n from @t where id > 0", ["n"]),
        ("with c as (select id, n * 100 as n from @t where id > 0) select * from c", ["n"]),
        ("select id, n from @t where id > 0", []),
        ("select id, n from @t union all select 1, 2", []),
    ],
)
def test_a_filter_does_not_hide_a_new_formula(after, recomputed):
    verdict = verdict_of(project(MART, "select * from @t"), project(MART, after))
    assert verdict.rows and list(verdict.values) == recomputed


@pytest.mark.parametrize(
    ("old", "new"), [("with c", "with d"), (") select", "), c as (select 1) select")]
)
def test_a_cte_that_is_lost_or_doubled(old, new):
    assert said(f"with c as ({MART}) select * from c", old, new) == "breaks"


def test_a_parent_that_turns_ephemeral():
    def after_that(code):
        return answer(
            verdict_of(project(code), project(code, settings={"materialized": "ephemeral"}))
        )

    loop = (
        "{% for c in adapter.get_columns_in_relation(ref('staging')) %} + {{ c.name }}{% endfor %}"
    )
    assert after_that(MART) == "same"
    assert after_that("select staging.id, n from @staging") == "breaks"
    assert after_that(f"select id, 0 {loop} as n from @staging") == ["n"]


def test_a_python_model_counts_by_its_code_and_the_config_that_it_reads():
    def side(limit, comment=""):
        code = f"def model(dbt, session):\n    return dbt.config.get('limit')  # {comment}\n"
        found = project(MART, settings={"is_sql": False, "code": code, "stamp": limit})
        return replace(found, load_entry=lambda key: {"config": {"limit": limit}})

    assert answer(verdict_of(side(1), side(2))) == "unread"
    assert answer(verdict_of(side(1), side(1, "why"))) == "same"
