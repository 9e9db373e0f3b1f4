# Edits to the SQL of a guarded model, which test_edits.py judges and also runs on DuckDB.
#
# `is` gives the answer: same, rows, breaks, or the columns whose values change. Each case edits
# `mart`, or a model that feeds it, by replacing one text with another or by giving the new query.
# `@name` is a ref or a source. `declared: true` marks what takes the sources' columns to tell.
# `said` gives the more cautious answer that we give where we cannot prove the true one.
sources:
  sales: {id: integer, buyer_id: integer, state: varchar, cents: bigint, cut: bigint, sold_at: timestamp, is_void: boolean}
  buyers: {id: integer, name: varchar, city: varchar, level: varchar}
  refunds: {id: integer, sale_id: integer, reason: varchar, cents: bigint}

staging: |
  with raw as (select * from @sales)
  select id as sale_id, buyer_id, lower(state) as state, cents / 100.0 as price, cut, sold_at
  from raw
  where not is_void

cases:
  # Refactors
  flag_without_case:
    is: same
    mart: select id, case when cut is null then true else false end as a, case when cut > 0 then true else false end as b from @sales
    to: select id, cut is null as a, coalesce(cut > 0, false) as b from @sales
  null_guard_in_a_filter:
    is: same
    mart: select id from @sales where coalesce(cut > 0, false) and is_void is false
    to: select id from @sales where cut > 0 and not is_void
  arms_merged:
    is: same
    mart: select id, case when state = 'open' then 1 when state = 'paid' then 1 else 0 end as n from @sales
    to: select id, case when state in ('open', 'paid') then 1 else 0 end as n from @sales
  division_guarded_by_nullif:
    is: same
    mart: select id, case when cut = 0 then null else cents / cut end as n from @sales
    to: select id, cents / nullif(cut, 0) as n from @sales
  dates_respelled:
    is: same
    mart: select id, date_part('HOUR', sold_at) as h, date(sold_at) as d, sold_at + interval '7 days' as w, round(cents / 7, 0) as r from @sales
    to: select id, extract(hour from sold_at) as h, sold_at::date as d, sold_at + interval 7 day as w, round(cents / 7) as r from @sales
  columns_qualified:
    is: same
    mart: select s.id, city, cents from @sales s left join @buyers b on b.id = buyer_id
    to: select s.id, b.city, s.cents from @sales s left join @buyers b on b.id = s.buyer_id
  aliases_in_group_by_and_having:
    is: same
    mart: select lower(state) as kind, sum(cents) as total from @sales group by 1 having sum(cents) > 0
    to: select lower(state) as kind, sum(cents) as total from @sales group by kind having total > 0
  key_named_like_a_total:
    is: same
    mart: select s.cut as size, min(cents) as cut from @sales s group by s.cut
    to: select s.cut as size, min(cents) as cut from @sales s group by cut
  order_that_nothing_follows:
    is: same
    mart: select sale_id from @staging
    staging: [not is_void, not is_void order by cut]
  namesakes_numbered:
    is: same
    mart: select s.id, b.id as id_1 from @sales s join @buyers b on b.id = s.buyer_id
    to: with j as (select s.id, b.id from @sales s join @buyers b on b.id = s.buyer_id) select * from j
  union_ordered_by_a_branch_s_name:
    is: same
    mart: select s.id from @sales s union all select b.id from @buyers b
    to: select s.id from @sales s union all select b.id from @buyers b order by s.id
  layout_and_case:
    is: same
    mart: select sale_id, price from @staging where state = 'open'
    to: "SELECT /* key */ Sale_Id,\n  \"price\"\nFROM @staging -- all\nWHERE (state) = 'open'"
  cte_inlined:
    is: same
    mart: with s as (select sale_id, price * 2 as p from @staging where price > 1) select sale_id, p from s where p < 9
    to: select sale_id, price * 2 as p from @staging where price * 2 < 9 and price > 1
  cte_with_column_names:
    is: same
    mart: with s as (select sale_id as k, price as p from @staging) select k, p from s
    to: with s (k, p) as (select sale_id, price from @staging) select k, p from s
  unused_cte:
    is: same
    mart: select sale_id from @staging
    to: with spare as (select nothing from @buyers) select sale_id from @staging
  columns_reordered:
    is: same
    mart: select sale_id, state, price from @staging
    to: select sale_id, price, state from @staging
  filter_moved_upstream:
    is: same
    mart: select sale_id from @staging where price > 1
    to: select sale_id from @staging
    staging: [not is_void, not is_void and cents / 100.0 > 1]
  formula_moved_downstream:
    is: same
    mart: select sale_id, state from @staging
    to: select sale_id, lower(state) as state from @staging
    staging: [lower(state) as state, state]
  renamed_upstream_and_back:
    is: same
    mart: select sale_id, price from @staging
    to: select sale_id, gross as price from @staging
    staging: [as price, as gross]
  parent_bypassed:
    is: same
    mart: select sale_id, cut from @staging
    to: select id as sale_id, cut from @sales where not is_void
  model_put_between:
    is: same
    mart: select sale_id, price from @staging where price > 1
    to: select * from @between
    new: {between: "select sale_id, price from @staging where price > 1"}
  star_with_exclude:
    is: same
    mart: select sale_id, buyer_id, state, price from @staging
    to: select * exclude (cut, sold_at) from @staging
  star_with_replace:
    is: same
    mart: select sale_id, buyer_id, upper(state) as state, price, cut, sold_at from @staging
    to: select * replace (upper(state) as state) from @staging
  alias_used_in_the_list:
    is: same
    mart: select sale_id, price * 2 as twice, price * 2 + 1 as more from @staging
    to: select sale_id, price * 2 as twice, twice + 1 as more from @staging
  in_for_or:
    is: same
    mart: select sale_id from @staging where state = 'open' or state = 'paid'
    to: select sale_id from @staging where state in ('paid', 'open')
  not_in_spelled_out:
    is: same
    mart: select sale_id from @staging where state not in ('open', 'paid')
    to: select sale_id from @staging where state != 'paid' and not state = 'open'
  not_null_respelled:
    is: same
    mart: select sale_id from @staging where cut is not null and state not like 'o%'
    to: select sale_id from @staging where not (cut is null) and not state like 'o%'
  always_true_added:
    is: same
    mart: select sale_id from @staging where price > 1
    to: select sale_id from @staging where 1 = 1 and true and price > 1
  flag_compared_with_true:
    is: same
    mart: select sale_id from @staging
    staging: [not is_void, is_void = false]
  simple_case:
    is: same
    mart: select sale_id, case when state = 'open' then 1 when state = 'paid' then 2 else null end as n from @staging
    to: select sale_id, case state when 'open' then 1 when 'paid' then 2 end as n from @staging
  if_for_case:
    is: same
    mart: select sale_id, case when price > 1 then 'a' else case when price > 0 then 'b' else 'c' end end as n from @staging
    to: select sale_id, if(price > 1, 'a', if(price > 0, 'b', 'c')) as n from @staging
  coalesce_for_case:
    is: same
    mart: select sale_id, case when cut is null then 0 else cut end as n from @staging
    to: select sale_id, coalesce(cut, 0) as n from @staging
  nullif_for_case:
    is: same
    mart: select sale_id, case when cut = 0 then null else cut end as n from @staging
    to: select sale_id, nullif(cut, 0) as n from @staging
  operands_swapped:
    is: same
    mart: select sale_id, price + cut as a, price * 2 as b from @staging
    to: select sale_id, cut + price as a, 2 * price as b from @staging
  type_respelled:
    is: same
    mart: select sale_id, cast(cut as int) as a, cast(price as numeric(9, 2)) as b, cast(state as text) as c from @staging
    to: select sale_id, cut::integer as a, price::decimal(9,2) as b, state::varchar as c from @staging
  function_synonyms:
    is: same
    mart: select sale_id, length(state) as a, substring(state, 1, 2) as b, date_trunc('month', sold_at) as c, pow(cut, 2) as d from @staging
    to: select sale_id, len(state) as a, substr(state, 1, 2) as b, date_trunc('MONTH', sold_at) as c, power(cut, 2) as d from @staging
  date_part_respelled:
    is: same
    mart: select sale_id, extract(year from sold_at) as a, extract(month from sold_at) as b from @staging
    to: select sale_id, year(sold_at) as a, date_part('month', sold_at) as b from @staging
  count_of_one:
    is: same
    mart: select buyer_id, count(*) as n from @staging group by buyer_id
    to: select buyer_id, count(1) as n from @staging group by all
  aggregate_with_filter:
    is: same
    mart: select buyer_id, sum(case when state = 'open' then price end) as a, count(case when cut > 0 then 1 end) as b from @staging group by 1
    to: select buyer_id, sum(price) filter (where state = 'open') as a, count(*) filter (where cut > 0) as b from @staging group by 1
  group_by_alias:
    is: same
    mart: select cast(sold_at as date) as day, state, count(*) as n from @staging group by 1, 2
    to: select cast(sold_at as date) as day, state, count(*) as n from @staging group by state, day
  having_for_an_outer_filter:
    is: same
    mart: select * from (select buyer_id, count(*) as n from @staging group by 1) where n > 1
    to: select buyer_id, count(*) as n from @staging group by 1 having n > 1
  filter_on_a_key_moved_before_grouping:
    is: same
    mart: select state, count(*) as n from @staging group by 1 having state <> 'open'
    to: select state, count(*) as n from @staging where state <> 'open' group by 1
  distinct_for_grouping:
    is: same
    mart: select buyer_id, state from @staging group by 1, 2
    to: select distinct buyer_id, state from @staging
  needless_distinct:
    is: same
    mart: select buyer_id, count(*) as n from @staging group by 1
    to: select distinct buyer_id, count(*) as n from @staging group by 1
  unused_aggregate_added:
    is: same
    mart: with g as (select buyer_id, sum(price) as p from @staging group by 1) select buyer_id, p from g
    to: with g as (select buyer_id, sum(price) as p, max(cut) as m from @staging group by 1) select buyer_id, p from g
  unused_window_added:
    is: same
    mart: select sale_id, price from @staging
    staging: ["cut, sold_at", "cut, sold_at, rank() over (order by id) as place"]
  window_respelled:
    is: same
    mart: select sale_id, sum(price) over (partition by state, buyer_id order by sale_id) as r from @staging
    to: select sale_id, sum(price) over (partition by buyer_id, state order by sale_id asc nulls last range between unbounded preceding and current row) as r from @staging
  using_for_on:
    is: same
    mart: select s.sale_id, r.reason from @staging s left join @refunds r on r.sale_id = s.sale_id
    to: select sale_id, r.reason from @staging s left join @refunds r using (sale_id)
  comma_join:
    is: same
    mart: select s.sale_id, b.name from @staging s inner join @buyers b on b.id = s.buyer_id and b.level = 'gold'
    to: select s.sale_id, b.name from @buyers b, @staging s where b.level = 'gold' and s.buyer_id = b.id
  left_joins_reordered:
    is: same
    mart: select s.sale_id, b.name, r.reason from @staging s left join @buyers b on b.id = s.buyer_id left join @refunds r on r.sale_id = s.sale_id
    to: select s.sale_id, b.name, r.reason from @staging s left join @refunds r on r.sale_id = s.sale_id left join @buyers b on b.id = s.buyer_id
  self_join_reordered:
    is: same
    mart: select r.id, a.name as one, b.name as two from @refunds r left join @buyers a on a.id = r.id left join @buyers b on b.id = r.sale_id
    to: select r.id, a.name as one, b.name as two from @refunds r left join @buyers b on b.id = r.sale_id left join @buyers a on a.id = r.id
  filter_moved_into_on:
    is: same
    mart: select s.sale_id, upper(b.name) as name from @staging s left join (select * from @buyers where level = 'gold') b on b.id = s.buyer_id
    to: select s.sale_id, b.name from @staging s left join (select id, level, upper(name) as name from @buyers) b on b.id = s.buyer_id and b.level = 'gold'
  left_join_that_was_always_inner:
    is: same
    mart: select s.sale_id, b.name from @staging s left join @buyers b on b.id = s.buyer_id where b.level = 'gold'
    to: select s.sale_id, b.name from @staging s join @buyers b on b.id = s.buyer_id where b.level = 'gold'
  lookup_made_inner:
    is: same
    said: rows
    mart: select s.sale_id, r.n from @staging s left join (select sale_id, count(*) as n from @refunds group by 1) r on r.sale_id = s.sale_id where r.n > 1
    to: select s.sale_id, r.n from @staging s join (select sale_id, count(*) as n from @refunds group by 1) r on r.sale_id = s.sale_id where r.n > 1
  full_join_turned:
    is: same
    mart: select s.sale_id, b.name from @staging s full join @buyers b on b.id = s.buyer_id
    to: select s.sale_id, b.name from @buyers b full outer join @staging s on b.id = s.buyer_id
  unused_lookup_removed:
    is: same
    mart: select s.sale_id from @staging s left join (select sale_id, count(*) as n from @refunds group by 1) r on r.sale_id = s.sale_id
    to: select sale_id from @staging
  names_qualified:
    is: same
    mart: select sale_id, name from @staging join @buyers on id = buyer_id
    to: select s.sale_id, b.name from @staging as s join @buyers as b on b.id = s.buyer_id
  exists_for_in:
    is: same
    mart: select sale_id from @staging where sale_id in (select r.sale_id from @refunds r where r.cents > 0)
    to: select sale_id from @staging s where exists (select 1 from @refunds r where r.sale_id = s.sale_id and r.cents > 0)
  semi_join_for_exists:
    is: same
    said: rows
    mart: select sale_id from @staging s where not exists (select 1 from @refunds r where r.sale_id = s.sale_id)
    to: select s.sale_id from @staging s anti join @refunds r on r.sale_id = s.sale_id
  subquery_conditions_swapped:
    is: same
    mart: select sale_id, (select count(*) from @refunds r where r.sale_id = s.sale_id and r.cents > s.cut) as n from @staging s
    to: select sale_id, (select count(*) from @refunds r where r.cents > s.cut and r.sale_id = s.sale_id) as n from @staging s
  union_for_distinct:
    is: same
    mart: select distinct id from (select id from @buyers union all select id from @refunds)
    to: select id from @refunds union select id from @buyers
  branches_over_the_same_rows_swapped:
    is: same
    mart: select sale_id, 'price' as kind, price as n from @staging union all select sale_id, 'cut', cut * 1.0e0 from @staging
    to: select sale_id, 'cut' as kind, cut * 1.0e0 as n from @staging union all select sale_id, 'price', price from @staging
  union_regrouped:
    is: same
    mart: select id from @buyers union all select id from @refunds union all select id from @sales
    to: with two as (select id from @refunds union all select id from @sales) select id from @buyers union all select * from two
  filter_moved_into_each_branch:
    is: same
    said: rows
    mart: select id from (select id from @buyers union all select sale_id from @refunds) where id > 1
    to: select id from @buyers where id > 1 union all select sale_id from @refunds where sale_id > 1
  union_by_name:
    is: same
    mart: select id, cents from @sales union all select id, cents from @refunds
    to: select id, cents from @sales union all by name select cents, id from @refunds
  limit_in_a_cte:
    is: same
    mart: select sale_id, price * 2 as p from @staging order by sale_id, price limit 3
    to: with top as (select * from @staging order by 1, price limit 3) select sale_id, price * 2 as p from top
  loop_for_a_list:
    is: same
    mart: select sale_id, state = 'open' as is_open, state = 'paid' as is_paid from @staging
    to: select sale_id{% for s in ['open', 'paid'] %}, state = '{{ s }}' as is_{{ s }}{% endfor %} from @staging
  dead_branch_edited:
    is: same
    mart: "{% set on = false %}select sale_id from @staging {% if on %} limit 1 {% endif %}"
    to: "{% set on = false %}select sale_id from @staging {% if on %} limit 2 {% endif %}"

  # Other values
  scaled_upstream:
    is: [net]
    mart: select sale_id, state, price - cut as net from @staging
    staging: [/ 100.0, / 1.0]
  letter_case_of_a_text:
    is: [kind]
    mart: select sale_id, 'a' as kind from @staging
    to: select sale_id, 'A' as kind from @staging
  coalesce_turned:
    is: [n]
    mart: select sale_id, coalesce(cut, buyer_id) as n from @staging
    to: select sale_id, coalesce(buyer_id, cut) as n from @staging
  concat_for_pipes:
    is: [n]
    mart: select id, name || city as n from @buyers
    to: select id, concat(name, city) as n from @buyers
  lists_swapped:
    is: [n]
    mart: select id, ([id] + [0])[1] as n from @buyers
    to: select id, ([0] + [id])[1] as n from @buyers
  arms_turned_with_nulls:
    is: [n]
    mart: select sale_id, case when cut > 0 then 1 else 2 end as n from @staging
    to: select sale_id, case when cut <= 0 then 2 else 1 end as n from @staging
  distinct_count:
    is: [n]
    mart: select buyer_id, count(state) as n from @staging group by 1
    to: select buyer_id, count(distinct state) as n from @staging group by 1
  nulls_first:
    is: [n]
    mart: select sale_id, rank() over (order by cut) as n from @staging
    to: select sale_id, rank() over (order by cut nulls first) as n from @staging
  default_crosses_a_left_join:
    is: [city]
    mart: select s.sale_id, coalesce(b.city, '?') as city from @staging s left join @buyers b on b.id = s.buyer_id
    to: select s.sale_id, b.city from @staging s left join (select id, coalesce(city, '?') as city from @buyers) b on b.id = s.buyer_id
  key_from_the_other_side:
    is: [buyer]
    mart: select s.sale_id, s.buyer_id as buyer from @staging s left join @buyers b on b.id = s.buyer_id
    to: select s.sale_id, b.id as buyer from @staging s left join @buyers b on b.id = s.buyer_id
  lookup_filtered:
    is: [n]
    mart: select s.sale_id, s.state, r.n from @staging s left join (select sale_id, count(*) as n from @refunds group by 1) r on r.sale_id = s.sale_id
    to: select s.sale_id, s.state, r.n from @staging s left join (select sale_id, count(*) as n from @refunds where cents > 0 group by 1) r on r.sale_id = s.sale_id
  filter_before_grouping_that_empties_no_group:
    is: [n]
    mart: select 1 as k, count(*) as n from @staging
    to: select 1 as k, count(*) as n from @staging where cut > 0
  latest_for_earliest:
    is: [cents]
    said: rows
    mart: select sale_id, cents from @refunds qualify row_number() over (partition by sale_id order by id, cents) = 1
    to: select sale_id, cents from @refunds qualify row_number() over (partition by sale_id order by id desc, cents) = 1
  list_in_another_order:
    is: [ids]
    mart: select 1 as k, string_agg(id::varchar, ',') as ids from (select id from @buyers order by id)
    to: select 1 as k, string_agg(id::varchar, ',') as ids from (select id from @buyers order by id desc)
  column_hides_an_alias:
    is: [b]
    mart: select sale_id, cut + 1 as price, cut + 1 as b from @staging
    to: select sale_id, cut + 1 as price, price::bigint as b from @staging
  first_of_two_namesakes:
    is: [state]
    mart: select id, upper(state) as state from @sales
    to: select id, state from (select *, upper(state) as state from @sales)
  lambda_reads_a_column:
    is: [n]
    mart: "select sale_id, list_transform([1], lambda x: x + cut)[1] as n from @staging"
    staging: ["cut, sold_at", "cut + 1 as cut, sold_at"]
  method_call_reads_a_column:
    is: [n]
    mart: select sale_id, state.length() as n from @staging
    staging: [lower(state), lower(state) || 'x']
  row_as_a_value:
    is: [n]
    mart: select sale_id, s::varchar as n from @staging s
    staging: [/ 100.0, / 1.0]
  star_in_a_union_follows_the_order:
    is: [b, c]
    mart: select 0 as a, 0 as b, 0 as c union all select * from @extra
    models: {extra: "select id, sale_id, cents::integer as cents from @refunds"}
    extra: ["sale_id, cents::integer as cents", "cents::integer as cents, sale_id"]
  values_list:
    is: [label]
    mart: select * from (values (1, 'a'), (2, 'b')) as v (id, label)
    to: select * from (values (1, 'a'), (2, 'c')) as v (id, label)

  # Other rows
  left_made_inner:
    is: rows
    mart: select s.sale_id, b.name from @staging s left join @buyers b on b.id = s.buyer_id
    to: select s.sale_id, b.name from @staging s join @buyers b on b.id = s.buyer_id
  unused_join_added:
    is: rows
    mart: select s.sale_id from @staging s
    to: select s.sale_id from @staging s left join @refunds r on r.sale_id = s.sale_id
  lookup_on_half_its_key:
    is: rows
    mart: select s.sale_id from @staging s
    to: select s.sale_id from @staging s left join (select sale_id, reason from @refunds group by 1, 2) r on r.sale_id = s.sale_id
  join_for_exists:
    is: rows
    mart: select sale_id from @staging where sale_id in (select r.sale_id from @refunds r)
    to: select s.sale_id from @staging s join @refunds r on r.sale_id = s.sale_id
  not_in_for_not_exists:
    is: rows
    mart: select sale_id from @staging s where not exists (select 1 from @refunds r where r.sale_id = s.sale_id)
    to: select sale_id from @staging where sale_id not in (select r.sale_id from @refunds r)
  flag_is_not_true:
    is: rows
    mart: select sale_id from @staging
    staging: [not is_void, is_void is not true]
  union_made_distinct:
    is: rows
    mart: select id from @buyers union all select id from @refunds
    to: select id from @buyers union select id from @refunds
  except_turned:
    is: rows
    mart: select id from @buyers except select id from @refunds
    to: select id from @refunds except select id from @buyers
  intersect_bracketed:
    is: rows
    mart: select id from @sales union select id from @buyers intersect select sale_id from @refunds where false
    to: (select id from @sales union select id from @buyers) intersect select sale_id from @refunds where false
  unused_column_under_group_by_all:
    is: rows
    mart: select buyer_id from (select buyer_id, count(*) as n from @staging group by all)
    to: select buyer_id from (select buyer_id, state, count(*) as n from @staging group by all)
  upstream_column_under_distinct_star:
    is: rows
    mart: select state from (select distinct * from @extra)
    models: {extra: "select state from @staging"}
    extra: [select state, "select state, cut"]
  unused_aggregate_makes_one_row:
    is: rows
    mart: select k from (select 1 as k from @staging)
    to: select k from (select 1 as k, entropy(cut) as e from @staging)
  filter_crosses_a_limit:
    is: rows
    mart: select sale_id from (select * from @staging order by sale_id, cut limit 3) where cut > 0
    to: select sale_id from @staging where cut > 0 order by sale_id, cut limit 3
  rank_for_row_number:
    is: rows
    mart: select buyer_id from @staging qualify row_number() over (partition by buyer_id order by state) = 1
    to: select buyer_id from @staging qualify rank() over (partition by buyer_id order by state) = 1
  rollup_added:
    is: rows
    mart: select state, count(*) as n from @staging group by state
    to: select state, count(*) as n from @staging group by rollup (state)
  sample_added:
    is: rows
    mart: select sale_id from @staging
    to: select sale_id from @staging using sample reservoir (2 rows) repeatable (1)
  recursion_goes_further:
    is: rows
    mart: with recursive r (n) as (select 1 union all select n + 1 from r where n < 3) select n from r
    to: with recursive r (n) as (select 1 union all select n + 1 from r where n < 4) select n from r
  pivot_groups_by_a_new_column:
    is: rows
    mart: select buyer_id, open from @extra pivot (sum(cut) for state in ('open'))
    models: {extra: "select buyer_id, state, cut from @staging"}
    extra: ["state, cut", "state, cut, price"]

  # Queries that dbt would refuse
  column_dropped:
    is: breaks
    mart: select sale_id, price from @staging
    to: select sale_id from @staging
  alias_forgotten:
    is: breaks
    mart: select sale_id, price - cut as net from @staging
    to: select sale_id, price - cut from @staging
  star_brings_a_new_column:
    is: breaks
    mart: select * from @staging
    staging: ["cut, sold_at", "cut, sold_at, is_void"]
  name_mistyped:
    is: breaks
    mart: select sale_id from @staging where price > 1
    to: select sale_id from @staging where prize > 1
  join_key_renamed_upstream:
    is: breaks
    mart: select s.sale_id from @staging s join @buyers b on b.id = s.buyer_id
    staging: ["buyer_id,", "buyer_id as buyer,"]
  new_column_makes_a_name_ambiguous:
    is: breaks
    mart: select sale_id, city from @staging s join (select id, city from @buyers) b on b.id = s.buyer_id
    staging: ["cut, sold_at", "cut, sold_at, 'x' as city"]
  parent_cannot_run:
    is: breaks
    mart: select sale_id from @extra
    models: {extra: "select sale_id, cut from @staging"}
    staging: ["cut, sold_at", sold_at]
  union_branch_grows:
    is: breaks
    mart: select 0 as a union all select * from @extra
    models: {extra: "select id from @refunds"}
    extra: [select id, "select id, cents"]
  retyped_upstream:
    is: breaks
    mart: select sale_id, cut from @staging
    staging: ["cut, sold_at", "cut::varchar as cut, sold_at"]
  cast_removed:
    is: breaks
    mart: select id, cast(sold_at as date) as day from @sales
    to: select id, sold_at as day from @sales
    declared: true
  number_for_a_flag:
    is: breaks
    mart: select sale_id, price > 1 as is_big from @staging
    to: select sale_id, case when price > 1 then 1 else 0 end as is_big from @staging
  average_for_a_count:
    is: breaks
    mart: select buyer_id, count(cut) as n from @staging group by 1
    to: select buyer_id, avg(cut) as n from @staging group by 1

  # What a query depends on besides its formulas
  parent_s_order_under_a_limit:
    is: rows
    mart: select id from @extra limit 1
    models: {extra: "select id from @sales order by id desc"}
    extra: [id desc, id]
  parent_s_order_in_a_list:
    is: [states]
    mart: select 1 as one, string_agg(state) as states from @extra
    models: {extra: "select state from @sales order by state desc"}
    extra: [state desc, state]
  unpivoted_column_renamed:
    is: [metric]
    mart: select id, metric, n from (select id, cents as gross, cut from @sales) unpivot (n for metric in (gross, cut))
    to: select id, metric, n from (select id, cents as net, cut from @sales) unpivot (n for metric in (net, cut))
  field_named_after_its_column:
    is: [packed]
    mart: select id, to_json(struct_pack(a)) as packed from (select id, cut as a from @sales)
    to: select id, to_json(struct_pack(b)) as packed from (select id, cut as b from @sales)
  second_argument_of_min:
    is: [least]
    mart: select 1 as one, min(id, 2) as least from @sales
    to: select 1 as one, min(id, 9) as least from @sales
  unused_unnest_after_a_grouping:
    is: rows
    mart: select state from (select state, count(*) as n from @sales group by state)
    to: select state from (select state, unnest([1, 2]) as n from @sales group by state)
  stars_swapped:
    is: [id]
    mart: select city, id from (select * from @sales s join @buyers b on b.id = s.buyer_id)
    to: select city, id from (select * from @buyers b join @sales s on b.id = s.buyer_id)
    declared: true
  formula_pushed_into_branches_of_two_types:
    is: rows
    said: [t]
    mart: select v::varchar as t from (select id as v from @sales union all select cents / 7 from @sales) union all select 'x'
    to: select id::varchar as t from @sales union all select (cents / 7)::varchar from @sales union all select 'x'
  comprehension:
    is: [ids]
    mart: select id, [x + 1 for x in l] as ids from (select id, [id] as l from @sales)
    to: select id, [y + 2 for y in l] as ids from (select id, [id] as l from @sales)
  more_digits:
    is: breaks
    mart: select id, cast(cents as decimal(10, 2)) as n from @sales
    to: select id, cast(cents as decimal(12, 4)) as n from @sales
  grouped_by_a_constant_column:
    is: rows
    mart: select one, count(*) as n from (select 1 as one from @sales where id > 0) group by all
    to: select one, count(*) as n from (select 1 as one from @sales where id < 0) group by all
  rolled_up_key_coalesced:
    is: rows
    mart: select big, count(*) as n from (select cut is null as big from @sales) group by rollup(big)
    to: select coalesce(big, false) as big, count(*) as n from (select cut is null as big from @sales) group by rollup(big)
  namesake_moved_before_a_star:
    is: [cut]
    mart: select id, cut from (select *, cut * 2 as cut from @sales)
    to: select id, cut from (select cut * 2 as cut, * from @sales)
  exclude_dropped:
    is: [state]
    mart: select id, state from (select * exclude (state), 'x' as state from @sales)
    to: select id, state from (select *, 'x' as state from @sales)

  # Queries that no longer run
  column_not_grouped:
    is: breaks
    mart: with t as (select buyer_id, count(*) as n from @sales group by 1) select buyer_id, n from t
    to: with t as (select buyer_id, state, count(*) as n from @sales group by 1) select buyer_id, n from t
  having_moved_to_where:
    is: breaks
    mart: select buyer_id from @sales group by 1 having count(*) > 1
    to: select buyer_id from @sales where count(*) > 1 group by 1

  # Windows, respelled
  first_row_and_usual_arguments:
    is: same
    mart: select id, lag(id, 1) over (order by id) as a, count(*) over (order by id rows between unbounded preceding and current row) as b from @sales qualify row_number() over (order by id) <= 1
    to: select id, lag(id) over (order by id) as a, count(*) over (order by id rows unbounded preceding) as b from @sales qualify row_number() over (order by id) = 1
