"""What the SQL reader makes of Jinja, of config, and of what it cannot read."""

import pytest

from dbt_contracts_gen.model.graph import SqlFacts
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.sql import parsing
from dbt_contracts_gen.sql.listings import Listings
from tests.sql.projects import GUARDED, answer, graph, verdict_of

SOURCES, PROMISED = {"t": {}}, {"id": None, "n": None}
INCREMENTAL = {
    "materialized": "incremental",
    "storage": "materialized: incremental, unique_key: id",
}


def project(mart, code="select id, n, ts from @t", settings=None, **more):
    """`code` and `settings` are those of the staging model."""
    return graph({"staging": code, "mart": mart}, SOURCES, PROMISED, staging=settings or {}, **more)


def said(before, old, new, **more):
    assert old in before
    return answer(verdict_of(project(before, **more), project(before.replace(old, new), **more)))


def rendered(code, **more):
    found = project(code, **more)
    variants = Listings(found).models.rendering(found.nodes[GUARDED]).variants
    return [(dict(when), " ".join(sql.split())) for when, sql in variants]


def test_each_variant_says_when_it_applies():
    code = (
        "{% if target.name == 'prod' %} a {% elif target.name == 'ci' %} b {% else %} c {% endif %}"
    )
    prod, ci = "target.name == 'prod'", "target.name == 'ci'"
    assert rendered(code) == [
        ({prod: True}, "a"),
        ({prod: False, ci: True}, "b"),
        ({prod: False, ci: False}, "c"),
    ]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("{{ _twice('n') }}", "n * 2"),
        ("{{ adapter.dispatch('pick')() }} {{ adapter.dispatch('other')() }}", "duck any"),
        ("{{ var('nested') }} {{ var('scoped') }} {{ var('unset', 3) }}", "n * 2 own 3"),
        ("{{ model.name }} {{ this.identifier }} {{ project_name }}", "mart mart shop"),
        ("{{ api.Column.translate_type('string') }}", "TEXT"),
        ("{{ modules.re.sub('a+', 'b', 'caat') }}", "cbt"),
        ("{{ modules.datetime.date(2030, 1, 31) + modules.datetime.timedelta(1) }}", "2030-02-01"),
        ("{{ fromjson(tojson({'a': [1]})).a[0] }} {{ zip([1], [2]) | list }}", "1 [(1, 2)]"),
        (
            "{{ adapter.get_columns_in_relation(@staging) | map(attribute='name') | join(' ') }}",
            "id n ts",
        ),
        ("{{ 'yes' if adapter.get_relation('a', 'b', 'c') is not none }}", "yes"),
        ("{{ 'yes' if is_incremental() else 'no' }}", "no"),
    ],
)
def test_dbt_s_context(code, expected):
    macros = """
        {% macro _twice(x) %}{{ x }} * 2{% endmacro %}
        {% macro default__pick() %}any{% endmacro %} {% macro duckdb__pick() %}duck{% endmacro %}
        {% macro default__other() %}{{ return('any') }} never{% endmacro %}"""
    variables = {"nested": "{{ _twice('n') }}", "scoped": "global", "shop": {"scoped": "own"}}
    code = code.replace("@staging", "ref('staging')")
    assert rendered(code, macros=macros, variables=variables) == [({}, expected)]


@pytest.mark.parametrize(
    "condition",
    [
        "target.name == 'prod'",
        "target.name != 'prod'",
        "target.name | lower == 'prod'",
        "target.name in ['prod', 'ci']",
        "'prod' in target.name",
        "target.name.startswith('prod')",
        "('x' ~ target.name) == 'xprod'",
        "env_var('STAGE', 'dev') == 'prod'",
        "env_var('DAYS', '1') | int > 5",
        "this.schema == 'marts'",
        "{'prod': true}.get(target.name)",
        "run_started_at.hour < 6",
        "flags.FULL_REFRESH",
        "flags.WHICH == 'build'",
        "run_query('select 1').rows | length > 0",
    ],
)
def test_an_edit_is_seen_on_either_side_of_what_only_the_run_knows(condition):
    code = (
        f"select id, n {{% if {condition} %}} + 1 {{% else %}} + 2 {{% endif %}} as n from @staging"
    )
    assert said(code, "+ 1", "+ 3") == said(code, "+ 2", "+ 3") == ["n"]
    assert said(code, "select id", "SELECT /* key */ id") == "same"


def test_the_order_of_the_ifs_does_not_count():
    prod, full = (
        "{% if target.name == 'prod' %} and id > 1 {% endif %}",
        "{% if flags.X %} and n > 1 {% endif %}",
    )
    assert (
        said(f"select id, n from @staging where true {prod}{full}", prod + full, full + prod)
        == "same"
    )


@pytest.mark.parametrize(
    ("code", "old", "new", "expected"),
    [
        ("n + {{ env_var('A', 1) }}", "'A'", "'B'", ["n"]),
        ("n + {{ env_var('A', 1) }}", "1", "2", ["n"]),
        ("'{{ ('x' ~ env_var('A')) | replace('a', 'b') }}'", "'b'", "'c'", ["n"]),
        ("n + {{ {'prod': 1, 'ci': 2}[target.name] or 0 }}", "2", "3", ["n"]),
        ("'{{ '{:%Y-%m-%d}'.format(run_started_at) }}'", "%d", "01", ["n"]),
        ("0 {% for v in (run_query('q').rows or none) %} + {{ v }} {% endfor %}", "+", "-", ["n"]),
        ("n + 7", "7", "{{ var('unset', 7) }}", "same"),
        ("n {% if var('gross', false) %} + 1 {% endif %}", "+ 1", "* 100", "unread"),
        ("n {% if var('gross', false) %} + 1 {% endif %}", "gross", "net", "unread"),
        ("n {% if var('gross', false) %} + 1 {% endif %}", " + 1 ", "\n+1 -- tax\n", "same"),
        ("{{ var('x', 'n') }} {% if target.type == 'trino' %} + 1 {% endif %}", "1", "2", "same"),
        (
            "n {% for v in run_query('select 1').rows %} + {{ v[0] }} {% endfor %}",
            " + ",
            " * ",
            ["n"],
        ),
        ("n + {{ run_query('select 1').rows[0][0] }}", "select 1", "select 2", ["n"]),
        (
            "0 {% for v in run_query('q') %} + {{ loop.index }} {% endfor %}",
            "index",
            "revindex",
            ["n"],
        ),
        (
            "0 {% for v in run_query('q') %} + {{ v }} {% endfor %}",
            "}} {%",
            "}} {% break %}{%",
            ["n"],
        ),
        ("n {% set k = 2 %}{% if var('gross', false) %} * {{ k }} {% endif %}", "2", "3", "unread"),
        ("n {% if adapter.get_relation('a', 'b', 'c') %} + 1 {% endif %}", "'c'", "'d'", "rows"),
    ],
)
def test_values_that_the_repository_does_not_hold(code, old, new, expected):
    assert said(f"select id, {code} as n from @staging", old, new) == expected


def test_a_variable_is_the_cause_and_only_where_it_is_read():
    code = "select id, n * {{ var('rate') }} as n from @staging"
    base = project(code, variables={"rate": 1, "other": 1})
    assert answer(verdict_of(base, project(code, variables={"rate": 1, "other": 2}))) == "same"
    (cause,) = verdict_of(base, project(code, variables={"rate": 2, "other": 1})).values["n"]
    assert (cause.place.file, cause.place.keys) == ("dbt_project.yml", ("vars", "rate"))
    given = [
        replace(side, facts=SqlFacts({"rate": n}, given_variables={"rate": 5}))
        for n, side in enumerate((base, base))
    ]
    assert answer(verdict_of(*given)) == "same"


def test_a_query_s_answer_follows_the_columns_that_it_reads():
    latest = "{{ run_query('select max(ts) from ' ~ ref('staging')).rows[0][0] }}"
    code = f"select id, n + {latest} as n from @staging"
    base = project(code)
    assert answer(verdict_of(base, project(code, "select id, n, ts + 1 as ts from @t"))) == "rows"
    assert answer(verdict_of(base, project(code, "select id, n, ts, 1 as more from @t"))) == "same"


def test_a_loop_over_columns_that_nobody_has_listed():
    staging = """{% set columns = adapter.get_columns_in_relation(source('raw', 't')) %}
        select {% for c in columns if c.name != 'x' %}
        trim({{ c.name }}) as {{ c.name }}, {% endfor %} 1 as one from @t"""
    base = project("select id, n from @staging", staging)
    for old, new, expected in (
        ("trim", "upper", ["id", "n"]),
        ("'x'", "'n'", ["id", "n"]),
        ("select", "SELECT", "same"),
    ):
        assert (
            answer(
                verdict_of(base, project("select id, n from @staging", staging.replace(old, new)))
            )
            == expected
        )


LOADING = """select id, n, ts from @t
    {% if is_incremental() %} where ts > (select max(ts) from {{ this }}) {% endif %}"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("ts >", "ts >=", "rows"),
        ("n,", "n * 2 as n,", ["n"]),
        ("ts from @t", "ts - 1 as ts from @t", "rows"),
        ("select id", "select id + 1 as id", "rows"),
        ("ts from @t", "ts, 1 as more from @t", "same"),
    ],
)
def test_an_incremental_parent(old, new, expected):
    sides = (
        project("select id, n from @staging", code, settings=INCREMENTAL)
        for code in (LOADING, LOADING.replace(old, new, 1))
    )
    assert answer(verdict_of(*sides)) == expected


def test_logic_does_not_move_freely_into_a_table_that_keeps_its_rows():
    marts = "select id, n from @staging where ts > 1", "select id, n from @staging"
    stagings = "select id, n, ts from @t", "select id, n, ts from @t where ts > 1"
    for settings, expected in (({}, "same"), (INCREMENTAL, "rows")):
        sides = (project(*both, settings=settings) for both in zip(marts, stagings, strict=True))
        assert answer(verdict_of(*sides)) == expected


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"materialized": "view"}, "same"),
        ({"hooks": "grant select on {{ this }} to bi"}, "same"),
        ({"hooks": "delete from {{ this }} where n < 0"}, "rows"),
        ({"hooks": "{% do run_query('delete from ' ~ this) %}"}, "rows"),
        ({"hooks": "insert into audit.runs values ('{{ this }}')"}, "same"),
        ({"hooks": "insert into {{ this }} values (1, 2, 3)"}, "rows"),
        (INCREMENTAL, "rows"),
        ({"is_sql": False, "code": "def model(dbt, session): ..."}, "unread"),
    ],
)
def test_config_upstream(settings, expected):
    code = "select id, n from @staging"
    assert answer(verdict_of(project(code), project(code, settings=settings))) == expected


def test_each_call_of_a_random_function_is_its_own():
    code = "select id, r - r as n from (select id, random() as r from @staging)"
    assert said(code, "r - r", "random() - random()") == ["n"]
    assert said(code, "select id, r", "SELECT id,  r") == "same"


@pytest.mark.parametrize(
    ("broken", "reason"),
    [
        ("select id, n from @t where where", "could not be parsed near `"),
        ("select id, {{ nothing() }} as n from @t", "'nothing' is undefined"),
        ("select id, {{ exceptions.raise_compiler_error('no') }} from @t", "raises an error (no)"),
        (
            "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %} @t",
            "steps",
        ),
        ("select id, " + "(" * 3000 + "n" + ")" * 3000 + " as n from @t", "its SQL"),
        (
            "select id, n from @t where " + "n=1 or " * (parsing.LONGEST_QUERY // 5) + "true",
            "longer than",
        ),
    ],
    ids=lambda text: text[:40],
)
def test_what_cannot_be_read_is_reported_only_when_an_edit_goes_through_it(broken, reason):
    mart = "select id, n from @staging"
    base = project(mart, broken)
    (unread,) = verdict_of(base, project(mart, f"{broken} -- edited")).unread
    assert unread.model == "staging" and reason in unread.reason
    assert (
        answer(verdict_of(base, project(mart.upper().replace("@STAGING", "@staging"), broken)))
        == "same"
    )
    assert answer(verdict_of(base, project("select id, -n as n from @staging", broken))) == ["n"]


def test_compiled_sql_stands_in_for_jinja_that_we_cannot_render():
    def side(factor):
        compiled = {"compiled": f"select id, n * {factor} as n from db.raw.t"}
        return project(
            "select id, n from @staging", f"{{{{ metric({factor}) }}}} @t", settings=compiled
        )

    assert answer(verdict_of(side(1), side(2))) == ["n"]


def test_a_star_over_an_unlisted_table_is_not_known_to_fit_the_contract():
    listed, starred = project("select id, n from @t"), project("select * from @t")
    assert answer(verdict_of(listed, starred)) == "unread"
    assert answer(verdict_of(starred, listed)) == "same"


def test_a_fault_that_the_base_has_too_is_not_this_change_s():
    code = "select id, n, gone from @staging"
    assert said(code, "id, n", "id, n + 1 as n") == ["n"]


def test_a_deep_and_wide_project_is_judged_and_the_cause_is_found():
    def side(factor):
        models = {"m0": f"select id, n * {factor} as n from @t"}
        for level in range(1, 120):
            both = f"@m{level - 1} a join @m{max(level - 2, 0)} b on a.id = b.id"
            models[f"m{level}"] = f"select a.id, a.n + b.n as n from {both}"
        return graph(models | {"mart": "select * from @m119"}, SOURCES, PROMISED)

    verdict = verdict_of(side(1), side(100))
    assert answer(verdict) == ["n"]
    assert [(cause.model, cause.new) for cause in verdict.values["n"]] == [("m0", "n * 100 AS n")]


@pytest.mark.parametrize(
    ("adapter", "before", "after", "expected"),
    [
        ("bigquery", "not (n > 1)", "n <= 1", ["n"]),
        ("postgres", "not (n > 1)", "n <= 1", "same"),
        ("sqlserver", "n + ts", "ts + n", ["n"]),
        ("snowflake", "n + ts", "ts + n", "same"),
        ("snowflake", "n", '"N"', "same"),
        (
            "snowflake",
            "iff(n > 1, nvl(n, 0), 2)",
            "case when n > 1 then coalesce(n, 0) else 2 end",
            "same",
        ),
        ("snowflake", "n:Key", "n:key", ["n"]),
        ("postgres", "n", '"N"', "breaks"),
        ("postgres", "n::varchar(3)", "n::varchar(4)", ["n"]),
        ("postgres", "n || ts + 1", "(n || ts) + 1", ["n"]),
        ("snowflake", "n not like any ('a', 'b')", "not n like any ('a', 'b')", ["n"]),
        ("snowflake", "to_char(ts::date, 'MON')", "to_char(ts::date, 'mon')", ["n"]),
        ("bigquery", "format_date('%e', ts)", "format_date('%-d', ts)", ["n"]),
        ("bigquery", "format_date('%e', ts)", 'FORMAT_DATE("%e", ts)', "same"),
        ("duckdb", "now()", "current_timestamp", "same"),
        ("bigquery", "cast(n as int64)", "cast(n as integer)", "same"),
        ("bigquery", "cast(n as int64)", "safe_cast(n as int64)", ["n"]),
        ("bigquery", "date_trunc(ts, week)", "date_trunc(ts, week(monday))", ["n"]),
    ],
)
def test_warehouses_differ(adapter, before, after, expected):
    sides = (
        project(f"select id, {value} as n from @staging", adapter=adapter)
        for value in (before, after)
    )
    assert answer(verdict_of(*sides)) == expected


def test_a_row_that_bigquery_picks_whole_keeps_its_columns_apart():
    mart = """select id, n from (select latest.* from (
        select array_agg(s order by ts desc limit 1)[offset(0)] as latest
        from @staging s group by id))"""
    base = project(mart, adapter="bigquery")
    for staging, expected in (
        ("id, n, ts, 1 as more", "same"),
        ("id, -n as n, ts", ["n"]),
        ("id, ts", "breaks"),
    ):
        assert (
            answer(verdict_of(base, project(mart, f"select {staging} from @t", adapter="bigquery")))
            == expected
        )
