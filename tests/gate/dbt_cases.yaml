# Changes to dbt models, each with exactly the rules that it fires. Real dbt parses both sides.
# A model is a table with an enforced contract and the columns id and note, unless it says otherwise.
# `id` and `note` add keys to those columns. `near` names rules that the case only just misses.
# The verdicts are model-labelled.

# Columns
column_dropped: {base: {}, head: {note: null}, fires: [column-removed], near: [column-renamed, column-retired]}
column_renamed: {base: {}, head: {note: {name: remark}}, fires: [column-renamed], near: [column-added]}
column_swapped_for_another:
  base: {}
  head: {note: {name: total, data_type: double}}
  fires: [column-removed, column-added]
column_with_tests_dropped:
  base: {note: {data_tests: [not_null, unique], constraints: [{type: check, expression: "note <> ''"}]}}
  head: {note: null}
  fires: [column-removed]
unquoted_case: {base: {note: {name: Note, data_tests: [not_null]}}, head: {note: {name: NOTE, data_tests: [not_null]}}, near: [column-removed]}
quotes_added: {base: {note: {data_tests: [unique]}}, head: {note: {quote: true, data_tests: [unique]}}}
quoted_case: {base: {note: {name: Note, quote: true}}, head: {}, fires: [column-renamed]}
synonyms:
  base: {id: {data_type: INT8}, note: {data_type: "struct(a int, b text[])"}}
  head: {note: {data_type: "STRUCT( a INTEGER , b VARCHAR[] )"}}
  near: [column-retyped, column-widened, column-lengthened, fields-reordered]
bare_decimal: {base: {note: {data_type: numeric}}, head: {note: {data_type: "decimal(18,3)"}}, near: [column-narrowed]}
scale_for_digits: {base: &cents {note: {data_type: "decimal(12,2)"}}, head: {note: {data_type: "decimal(12,4)"}}, fires: [column-narrowed]}
decimal_widened: {base: *cents, head: {note: {data_type: "decimal(18,4)"}}, fires: [column-widened]}
decimal_to_double: {base: *cents, head: {note: {data_type: double}}, fires: [column-retyped]}
double_to_float: {base: {note: {data_type: double}}, head: {note: {data_type: float}}, fires: [column-narrowed]}
sign_lost: {base: {}, head: {id: {data_type: ubigint}}, fires: [column-narrowed]}
text_sized: {base: {}, head: {note: {data_type: varchar(500)}}, fires: [column-narrowed]}
text_unsized: {base: {note: {data_type: varchar(5)}}, head: {}, fires: [column-lengthened]}
zone_gained: {base: {note: {data_type: timestamp}}, head: {note: {data_type: timestamptz}}, fires: [column-retyped]}
seconds_only: {base: {note: {data_type: timestamp}}, head: {note: {data_type: timestamp_s}}, fires: [column-narrowed]}
item_retyped: {base: {note: {data_type: "int[]"}}, head: {note: {data_type: "varchar[]"}}, fires: [column-retyped]}
map_value_narrowed: {base: {note: {data_type: "map(text, bigint)"}}, head: {note: {data_type: "map(text, int)"}}, fires: [column-narrowed]}
deep_field_dropped:
  base: {note: {data_type: "struct(a struct(b int, c date)[])"}}
  head: {note: {data_type: "struct(a struct(b int)[])"}}
  fires: [column-removed]
field_added: {base: &pair {note: {data_type: "struct(a int, b date)"}}, head: {note: {data_type: "struct(a int, z text, b date)"}}, fires: [column-added]}
fields_swapped: {base: *pair, head: {note: {data_type: "struct(b date, a int)"}}, fires: [fields-reordered]}
enum_type_grew: {base: {note: {data_type: "enum('a')"}}, head: {note: {data_type: "ENUM('a', 'b')"}}, fires: [allowed-value-added]}
unit_changed: {base: {id: {config: {meta: {unit: cents}}}}, head: {id: {config: {meta: {unit: dollars}}}}, fires: [meaning-changed]}
unit_moved_under_config: {base: {id: {meta: {unit: cents}}}, head: {id: {config: {meta: {unit: cents}}}}, near: [meaning-changed]}
column_dropped_on_time: {base: {note: {config: {meta: {deprecation_date: "2020-01-01"}}}}, head: {note: null}, fires: [column-retired]}
column_dropped_early: {base: {note: {config: {meta: {deprecation_date: "2099-01-01"}}}}, head: {note: null}, fires: [column-removed]}
column_backdated: {base: {}, head: {note: {config: {meta: {deprecation_date: "2020-01-01"}}}}, fires: [notice-too-short]}

# Keys and nulls
key_to_tests: {base: &key {id: {constraints: [{type: primary_key}]}}, head: &key_tests {id: {data_tests: [unique, not_null]}}, near: [primary-key-changed]}
tests_to_key: {base: *key_tests, head: *key, near: [uniqueness-removed, column-became-nullable, guarantee-tightened]}
key_to_unique: {base: *key, head: {id: {constraints: [{type: unique}]}}, fires: [primary-key-changed]}
key_and_tests_dropped: {base: {id: {constraints: [{type: primary_key}, {type: not_null}], data_tests: [unique, not_null]}}, head: {}, fires: [primary-key-changed]}
key_reordered: {base: &both {constraints: [{type: primary_key, columns: [id, note]}]}, head: {constraints: [{type: primary_key, columns: [note, id]}]}}
key_shrunk: {base: *both, head: {<<: *key, note: {data_tests: [not_null]}}, fires: [guarantee-tightened]}
combination_to_constraint:
  base: {data_tests: [{dbt_utils.unique_combination_of_columns: {arguments: {combination_of_columns: [note, id]}}}]}
  head: {constraints: [{type: unique, columns: [id, note]}]}
unique_to_combination:
  base: &unique {id: {data_tests: [unique]}}
  head: {constraints: [{type: unique, columns: [id, note]}]}
  fires: [uniqueness-removed]
test_to_other_column: {base: &filled {id: {data_tests: [not_null]}}, head: {note: {data_tests: [not_null]}}, fires: [column-became-nullable, guarantee-tightened]}
test_to_model_level: {base: *filled, head: {data_tests: [{not_null: {arguments: {column_name: id}}}]}}
test_to_expectation: {base: *filled, head: {id: {data_tests: [dbt_expectations.expect_column_values_to_not_be_null]}}}
test_to_check: {base: *filled, head: {constraints: [{type: check, expression: "id IS NOT NULL"}]}}
test_named_and_stored:
  base: *filled
  head: {id: {data_tests: [{not_null: {name: has_id, config: {store_failures: true, limit: 10, severity: error, error_if: ">0"}}}]}}
  near: [guarantee-weakened]
test_tolerates: {base: *filled, head: &lax {id: {data_tests: [{not_null: {config: {error_if: ">10"}}}]}}, fires: [guarantee-weakened]}
test_tolerates_less: {base: *lax, head: {id: {data_tests: [{not_null: {config: {error_if: ">=3"}}}]}}, fires: [guarantee-tightened]}
test_limited_to_none: {base: *filled, head: {id: {data_tests: [{not_null: {config: {limit: 0}}}]}}, fires: [guarantee-weakened]}
test_counts_nothing: {base: *filled, head: {id: {data_tests: [{not_null: {config: {fail_calc: "0"}}}]}}, fires: [guarantee-weakened]}
test_counts_its_own_way: {base: *filled, head: &counting {id: {data_tests: [{not_null: {config: {fail_calc: "greatest(count(*) - 9, 0)"}}}]}}, fires: [guarantee-weakened]}
own_count_tolerates: {base: *counting, head: {id: {data_tests: [{not_null: {config: {fail_calc: "greatest(count(*) - 9, 0)", error_if: ">5"}}}]}}, fires: [guarantee-weakened]}
test_warns_beside_constraint:
  base: {id: {constraints: [{type: not_null}], data_tests: [not_null]}}
  head: {id: {constraints: [{type: not_null}], data_tests: [{not_null: {config: {severity: WARN}}}]}}
  near: [advisory-check-changed, guarantee-added]
warning_test_dropped: {base: &warns {id: {data_tests: [{not_null: {config: {severity: warn}}}]}}, head: {}, fires: [advisory-check-changed]}
warning_test_added: {base: {}, head: *warns, fires: [guarantee-added]}
filter_respelled:
  base: &filtered {id: {data_tests: [{not_null: {config: {where: "note = 'a' and id>0"}}}]}}
  head: {id: {data_tests: [{not_null: {config: {where: "(0 < ID) AND note='a'"}}}]}}
filter_relaxed: {base: *filtered, head: {id: {data_tests: [{not_null: {config: {where: "note = 'a'"}}}]}}, fires: [guarantee-tightened]}
filter_changed: {base: *filtered, head: {id: {data_tests: [{not_null: {config: {where: "note = 'A'"}}}]}}, fires: [guarantee-weakened]}
filter_that_filters_nothing: {base: *unique, head: {id: {data_tests: [{unique: {config: {where: "id is not null and 1=1"}}}]}}}
constraint_on_a_view: {base: *key, head: {<<: *key, config: &view {materialized: view}}, fires: [guarantee-weakened]}
tests_on_a_view: {base: *key, head: {<<: *key_tests, config: *view}}
view_test_to_constraint: {base: {<<: *filled, config: *view}, head: {id: {constraints: [{type: not_null}]}, config: *view}, fires: [guarantee-weakened]}

# References
reference_to_constraint:
  base: &refers {id: {data_tests: [{relationships: {arguments: {to: "ref('parent')", field: id}}}]}}
  head: {id: {constraints: [{type: foreign_key, to: 'ref("parent")', to_columns: [id]}]}}
  near: [reference-removed]
reference_as_expression: {base: *refers, head: {id: {constraints: [{type: foreign_key, expression: "main.parent (id)"}]}}}
reference_to_other_key: {base: *refers, head: {id: {data_tests: [{relationships: {arguments: {to: "ref('parent')", field: code}}}]}}, fires: [reference-removed]}
reference_pinned:
  base: {id: {data_tests: [{relationships: {arguments: {to: "ref('docs_only')", field: id}}}]}}
  head: {id: {data_tests: [{relationships: {arguments: {to: "ref('docs_only', v=1)", field: id}}}]}}
reference_follows_rename:
  base: {id: {data_tests: [{relationships: {arguments: {to: "ref('stg_old')", field: id}}}]}}
  head: {id: {data_tests: [{relationships: {arguments: {to: "ref('stg_new')", field: id}}}]}}
  base_files: {stg_old.sql: select 1 as id}
  head_files: {stg_new.sql: select 1 as id}
reference_target_disabled:
  base: &lookup {id: {data_tests: [{relationships: {arguments: {to: "ref('lookup')", field: id}}}]}}
  head: *lookup
  base_files: {lookup.sql: select 1 as id}
  head_files: {lookup.sql: "{{ config(enabled=false) }} select 1 as id"}
  fires: [reference-removed]

# Values, ranges and rules
value_removed:
  base: &listed {note: {data_tests: [{accepted_values: {arguments: {values: [a, b]}}}]}}
  head: {note: {data_tests: [{accepted_values: {arguments: {values: [a]}}}]}}
  fires: [allowed-value-removed]
  near: [allowed-value-added]
values_dropped: {base: *listed, head: {}, fires: [allowed-values-dropped]}
values_to_check: {base: *listed, head: {note: {constraints: [{type: check, expression: "note in ('b','a')"}]}}, near: [allowed-values-dropped, allowed-value-removed]}
value_added_and_warns: {base: *listed, head: {note: {data_tests: [{accepted_values: {arguments: {values: [a, b, c]}, config: {severity: warn}}}]}}, fires: [guarantee-weakened]}
numbers_unquoted:
  base: {id: {data_tests: [{accepted_values: {arguments: {values: ["1", "20"]}}}]}}
  head: {id: {data_tests: [{accepted_values: {arguments: {values: [20, 1.0], quote: false}}}]}}
check_respelled:
  base: &bounded {id: {constraints: [{type: check, expression: "id > 0 and id <= 100"}]}}
  head: {constraints: [{type: check, name: sane, expression: '("id" BETWEEN 1 AND 100)'}]}
  near: [range-loosened]
check_to_range_test: {base: *bounded, head: {id: {data_tests: [{dbt_utils.accepted_range: {arguments: {min_value: 1, max_value: 100}}}]}}}
check_to_expression_test: {base: *bounded, head: {id: {data_tests: [{dbt_utils.expression_is_true: {arguments: {expression: "between 1 and 100"}}}]}}}
check_allows_null_aloud: {base: *bounded, head: {constraints: [{type: check, expression: "id is null or (id >= 1 and id < 101)"}]}}
check_loosened: {base: *bounded, head: {id: {constraints: [{type: check, expression: "id >= 0 and id <= 100"}]}}, fires: [range-loosened]}
check_tightened: {base: *bounded, head: {id: {constraints: [{type: check, expression: "id > 5 and id <= 100"}]}}, fires: [guarantee-tightened]}
check_given_an_or: {base: *bounded, head: {constraints: [{type: check, expression: "id > 0 and (id <= 100 or note = 'big')"}]}, fires: [range-loosened, guarantee-tightened]}
date_bound_moved:
  base: {note: {data_type: date, data_tests: [{dbt_utils.accepted_range: {arguments: {min_value: "'2020-01-01'"}}}]}}
  head: {note: {data_type: date, constraints: [{type: check, expression: "note >= date '2019-12-31'"}]}}
  fires: [range-loosened]
length_check_loosened:
  base: {note: {constraints: [{type: check, expression: "length(note) <= 3"}]}}
  head: {note: {constraints: [{type: check, expression: "length(note) <= 30"}]}}
  fires: [range-loosened]
  near: [length-limit-raised]
rule_mirrored: {base: &rule {constraints: [{type: check, expression: "id >= length(note)"}]}, head: {constraints: [{type: check, expression: "LENGTH(note) <= id"}]}, near: [check-removed]}
rule_stricter: {base: *rule, head: {constraints: [{type: check, expression: "id > length(note)"}]}, fires: [guarantee-tightened]}
rule_dropped: {base: *rule, head: {}, fires: [check-removed]}
pattern_changed:
  base: {note: {data_tests: [{dbt_expectations.expect_column_values_to_match_regex: {arguments: {regex: "^a+$"}}}]}}
  head: {note: {data_tests: [{dbt_expectations.expect_column_values_to_match_regex: {arguments: {regex: "^a"}}}]}}
  fires: [pattern-changed]
recency_loosened:
  base: &recent {data_tests: [{dbt_utils.recency: {arguments: {datepart: day, interval: 1, field: note}}}]}
  head: {data_tests: [{dbt_utils.recency: {arguments: {datepart: hour, interval: 25, field: note}}}]}
  fires: [freshness-loosened]
recency_respelled: {base: *recent, head: {data_tests: [{dbt_utils.recency: {arguments: {datepart: hour, interval: 24, field: note}}}]}, near: [freshness-loosened]}
share_to_not_null: {base: &mostly {id: {data_tests: [{dbt_utils.not_null_proportion: {arguments: {at_least: 0.9}}}]}}, head: *filled, fires: [guarantee-tightened]}
share_lowered: {base: *mostly, head: {id: {data_tests: [{dbt_utils.not_null_proportion: {arguments: {at_least: 0.5}}}]}}, fires: [check-removed]}
own_test_dropped: {base: &own {id: {data_tests: [{is_even: {arguments: {a: 1, b: 2}}}]}}, head: {}, fires: [check-removed]}
own_test_respelled: {base: *own, head: {id: {tests: [{is_even: {b: 2, a: 1}}]}}}
singular_dropped: {base: {}, head: {}, base_files: {tests/one.sql: "select 1 from {{ ref('singular_dropped') }}"}, fires: [check-removed]}
singular_renamed:
  base: {}
  head: {}
  base_files: {tests/two.sql: "select 1 from {{ ref('singular_renamed') }}"}
  head_files: {tests/second.sql: "SELECT 1\nFROM {{ ref('singular_renamed') }} -- tidied"}
singular_rewritten:
  base: {}
  head: {}
  base_files: {tests/three.sql: "select 1 from {{ ref('singular_rewritten') }} where id < 0"}
  head_files: {tests/three.sql: "select 1 from {{ ref('singular_rewritten') }} where id < 1"}
  fires: [advisory-check-changed]

# The table
docs_only:
  base: &v1 {versions: [{v: 1}]}
  head: {description: New., note: {description: New.}, versions: [{v: "1"}], config: {tags: [x], meta: {a: .nan}}}
  near: [description-changed, model-added]
entry_deleted: {base: *key, head: null, head_files: {entry_deleted.sql: select 1 as id}, fires: [enforcement-off]}
unenforced_and_dropped: {base: {}, head: {note: null, config: {contract: {enforced: false}}}, fires: [enforcement-off, column-removed]}
newly_enforced: {base: {config: {contract: {enforced: false}}}, head: {note: null}, fires: [model-added], near: [enforcement-off]}
disabled_then_deleted: {base: {config: {enabled: false}}, head: null, near: [model-removed]}
disabled_in_sql: {base: {}, head: {}, head_files: {disabled_in_sql.sql: "{{ config(enabled=false) }} select 1"}, fires: [model-removed]}
default_alias_written: {base: *v1, head: {versions: [{v: 1, config: {alias: default_alias_written_v1}}]}, near: [table-moved]}
alias_in_sql: {base: {}, head: {}, head_files: {alias_in_sql.sql: "{{ config(alias='other') }} select 1"}, fires: [table-moved]}
database_changed: {base: {}, head: {config: {database: archive}}, fires: [table-moved]}
schema_unset: {base: {config: {schema: sales}}, head: {}, fires: [table-moved]}
made_private: {base: {config: {group: sales}}, head: {config: {group: sales, access: private}}, fires: [access-narrowed]}
made_public: {base: {}, head: {config: {access: public, group: sales}}, near: [access-narrowed, owner-changed]}
grants_respelled: {base: &granted {config: {grants: {select: bi}}}, head: {config: {grants: {+select: [BI, ml]}}}, near: [grant-revoked]}
grants_unset: {base: *granted, head: {}, fires: [grant-revoked]}

# Versions
new_version_beside: {base: *v1, head: &ahead {latest_version: 1, versions: [{v: 1}, {v: 2}]}, fires: [model-added], near: [latest-version-moved, deprecation-date-missing]}
promoted_undated: {base: *ahead, head: &undated {latest_version: 2, versions: [{v: 1}, {v: 2}]}, fires: [latest-version-moved, deprecation-date-missing]}
promoted_dated: {base: *ahead, head: &dated {latest_version: 2, versions: [{v: 1, deprecation_date: "2099-01-01"}, {v: 2}]}, fires: [latest-version-moved, deprecation-scheduled]}
long_undated: {base: *undated, head: {<<: *undated, config: {access: public}}}
date_withdrawn: {base: *dated, head: *undated, fires: [deprecation-date-missing, deprecation-scheduled]}
date_advanced: {base: *dated, head: {versions: [{v: 1, deprecation_date: "2098-01-01"}, {v: 2}]}, fires: [deprecation-advanced], near: [notice-too-short]}
date_respelled: {base: *dated, head: {versions: [{v: 1, deprecation_date: "2099-01-01T00:00:00+09:00"}, {v: 2}]}, near: [deprecation-advanced, deprecation-scheduled, version-overdue]}
date_set_in_the_past: {base: {}, head: &expired {deprecation_date: "2020-01-01"}, fires: [notice-too-short, version-overdue]}
deleted_after_date: {base: *expired, head: null, fires: [version-retired], near: [version-removed]}
undated_version_deleted: {base: *undated, head: &v2 {versions: [{v: 2}]}, fires: [version-removed], near: [version-retired]}
version_replaced: {base: *v1, head: {<<: *v2, note: null}, fires: [version-removed]}
retired_as_the_next_arrives:
  base: {versions: [{v: 1, deprecation_date: "2020-01-01"}]}
  head: {<<: *v2, note: null}
  fires: [version-retired, model-added, latest-version-moved]
versions_taken_off: {base: {versions: [{v: 1, config: {alias: versions_taken_off}}]}, head: {}, fires: [version-removed]}
two_versions_deleted: {base: *dated, head: null, fires: [model-removed]}
prerelease_deleted: {base: *ahead, head: *v1, fires: [version-removed], verdict: pass}
prerelease_pinned:
  base: *ahead
  head: &v2_short {latest_version: 1, versions: [{v: 1}, {v: 2, columns: [{include: all, exclude: [note]}]}]}
  base_files: &early {early_reader.sql: "select * from {{ ref('prerelease_pinned', v=2) }}"}
  head_files: *early
  fires: [column-removed]
prerelease_by_number:
  base: {latest_version: 9, versions: [{v: 9}, {v: 10}]}
  head: {latest_version: 9, versions: [{v: 9}, {v: 10, columns: [{include: all, exclude: [note]}]}]}
  fires: [column-removed]
  verdict: pass
demoted_and_edited: {base: *dated, head: *v2_short, fires: [column-removed, latest-version-moved, deprecation-scheduled, guard-lowered]}
version_shadows_constraints:
  base: {<<: *v1, constraints: [{type: unique, columns: [id]}]}
  head: {constraints: [{type: unique, columns: [id]}], versions: [{v: 1, constraints: [{type: not_null, columns: [note]}]}]}
  fires: [uniqueness-removed, guarantee-tightened]
deprecated_newly_read:
  base: *dated
  head: *dated
  head_files: {late_reader.sql: "select * from {{ ref('deprecated_newly_read', v=1) }}"}
  fires: [deprecated-version-referenced]
deprecated_long_read:
  base: *dated
  head: *dated
  base_files: {old_reader.sql: "select * from {{ ref('deprecated_long_read', v=1) }}"}
  head_files: {old_reader.sql: "select id from {{ ref('deprecated_long_read', version=1) }}"}
  near: [deprecated-version-referenced]
