"""Queries over t(id, a, b, c, s, l) and u(id, x, y), with what each does to the columns of t.

Each case gives the SQL, the columns of t that affect it, and those that may. No other one does.
"""

import re

EVERY = "id a b c s l"
TABLES = {
    "t": "select i as id, i % 3 as a, i * 2 as b, 'v' || i as c, {'f': i} as s, [i, 1] as l"
    " from range(6) as r(i)",
    "u": "select i as id, i % 2 as x, i + 1 as y from range(4) as r(i)",
}
CASES = {
    "plain": ("select a from T", "a", ""),
    "renamed": ("select a as z, b + 1 as w from T", "a b", ""),
    "star": ("select * from T", EVERY, ""),
    "star_in_cte": ("with q as (select * from T) select a from q", "a", ""),
    "named_and_unused": ("with q as (select a, b from T) select a from q", "a b", ""),
    "cte_hides_table": ("with t as (select a as b from T) select b from t", "a", ""),
    "counted": ("select count(*) as n from T", "", ""),
    "filtered": ("select a from T where b > 2", "a b", ""),
    "joined": ("select x from T as p join U as q on p.b = q.y", "b", ""),
    "joined_using": ("select x from T join U using (id)", "id", ""),
    "semi_joined": (
        "select a from T as p semi join (select 1 as a) as q on p.id = q.a",
        "id a",
        "",
    ),
    "self_join_renames": (
        "select a_1 from (select * from T as p cross join T as q) as both_sides",
        "",
        "a",
    ),
    "joined_naturally": ("select x from T natural join U", "", EVERY),
    "joined_in_brackets": ("select x from (T as p join U as q on p.a = q.x)", "a", ""),
    "other_tables_column": ("select q.id from T as p cross join U as q", "", ""),
    "unaliased": ("select t.a from T", "a", ""),
    "grouped": ("select max(a) as m from T group by b having min(c) > ''", "a b c", ""),
    "grouped_by_number": ("select a, sum(b) as m from T group by 1", "a b", ""),
    "grouped_by_all": ("select a, sum(b) as m from T group by all", "a b", ""),
    "rolled_up": ("select count(*) as n from T group by rollup (a, b)", "a b", ""),
    "ordered": ("select a from T order by b limit 2", "a b", ""),
    "ordered_by_alias": ("select a as b from T order by b", "a", ""),
    "windowed": ("select sum(a) over w as z from T window w as (order by b)", "a b", ""),
    "qualified": ("select a from T qualify row_number() over (order by c) = 1", "a c", ""),
    "distinct_star": ("select count(*) as n from (select distinct * from T)", EVERY, ""),
    "distinct_on": ("select distinct on (b) a from T order by b, id", "id a b", ""),
    "excluded": ("with q as (select * exclude (b) from T) select a from q", "a b", ""),
    "replaced": ("select a from (select * replace (b + 1 as a) from T)", "a b", ""),
    "star_renamed": ("select z from (select * rename (b as z) from T)", "b", ""),
    "by_pattern": ("select columns('a|b') from T", "", EVERY),
    "by_position": ("select #2 as z from T", "", EVERY),
    "aliased_by_position": ("select k from T as p(j, k)", "", EVERY),
    "second_of_a_name": ("select id_1 from (select * from U as q, T as p)", "", "id"),
    "cte_aliases": ("with q(j, k) as (select a, b from T) select k from q", "a b", ""),
    "whole_row": ("select to_json(p) as z from T as p", "", EVERY),
    "struct_field": ("select s.f from T", "s", ""),
    "table_struct_field": ("select p.s.f from T as p", "s", ""),
    "method_call": ("select c.upper() as z from T", "", "c"),
    "lambda": ("select list_transform(l, lambda n: n + a) as z from T", "l a", ""),
    "unnested": ("select n from T as p, unnest(p.l) as q(n)", "l", ""),
    "lateral": ("select z from T as p, lateral (select p.b + 1 as z)", "b", ""),
    "lateral_alias": ("select a + 1 as z, z * 2 as w from T", "a", ""),
    "in_subquery": ("select x from U where y in (select b from T)", "b", ""),
    "exists_star": (
        "select x from U as q where exists (select * from T as p where p.a = q.x)",
        "a",
        "",
    ),
    "correlated": ("select (select max(y) from U where x = a) as z from T", "", "a"),
    "union": ("select a from T union all select x from U", "a", ""),
    "union_of_stars": ("select a from (select * from T union all select * from T)", EVERY, ""),
    "union_by_name": ("select x from (select * from U union all by name select * from T)", "", ""),
    "except": ("select x from U except select a from T", "a", ""),
    "recursive": (
        "with recursive q(n) as (select a from T union all select n + 1 from q where n < 3)"
        " select n from q",
        "a",
        "",
    ),
    "pivoted": ("select * from (select a, b from T) pivot (sum(b) for a in (0, 1))", "a b", ""),
    "unpivoted": ("select v from T unpivot (v for k in (a, b))", "a b", "id c s l"),
    "from_first": ("from T select a", "a", ""),
    "quoted_in_upper_case": ('select "A" as z from T', "a", ""),
    "in_comment_and_text": ("select 'b' as z, a /* c */ from T -- id", "a", ""),
    "jinja_loop": ("select {% for n in ['a', 'b'] %}{{ n }}, {% endfor %}1 as z from T", "a b", ""),
    "jinja_macro": ("select {{ doubled('b') }} as z from T", "b", ""),
    "jinja_dispatch": ("select {{ dbt.concat(['c', \"'x'\"]) }} as z from T", "c", ""),
    "jinja_variable": ("select {{ var('measure') }} as z from T", "b", ""),
    "jinja_target": (
        "select {% if target.name == 'dev' %}a{% else %}b{% endif %} from T",
        "a b",
        "",
    ),
    "jinja_warehouse": (
        "select {% for k in adapter.get_columns_in_relation(ref('t'))[:2] %}{{ k.name }},"
        " {% endfor %}1 as z from T",
        "id a",
        "",
    ),
}
# A second step, so that what each column is made of matters. T is the case that it names.
CHAINS = {
    "through_rename": ("renamed", "select w from T", "b", ""),
    "through_star": ("star", "select c from T", "c", ""),
    "through_filter": ("filtered", "select count(*) as n from T", "", "b"),
    "through_union": ("union", "select a from T", "a", ""),
    "through_group": ("grouped_by_number", "select m from T", "b", "a"),
    "through_pattern": ("by_pattern", "select a from T", "", EVERY),
    "through_whole_row": ("whole_row", "select z from T", "", EVERY),
    "through_ephemeral": ("inlined", "select z from T", "a b", ""),
}


def with_refs(sql, table="t"):
    sql = re.sub(r"\bT\b", f"{{{{ ref('{table}') }}}}", sql)
    return re.sub(r"\bU\b", "{{ ref('u') }}", sql)


def project_files():
    models = TABLES | {f"m_{name}": with_refs(case[0]) for name, case in CASES.items()}
    models |= {f"m_{name}": with_refs(c[1], f"m_{c[0]}") for name, c in CHAINS.items()}
    models["m_inlined"] = "{{ config(materialized='ephemeral') }}" + with_refs(
        "select a as z, b from T"
    )
    return {f"models/{name}.sql": sql for name, sql in models.items()} | {
        "macros/doubled.sql": "{% macro doubled(n) %}{{ return(n ~ ' * 2') }}{% endmacro %}",
        "dbt_project.yml": "name: shop\nprofile: shop\nvars: {measure: b}\n",
    }
