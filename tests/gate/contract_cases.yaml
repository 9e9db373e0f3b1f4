# Changes to a contract, each with exactly the rules that `check --contracts-only` fires.
# Each side is merged into the contract in contracts.py, where null removes a key.
# `model` and `amount` are short for that model and that field. The verdicts are model-labelled.

unchanged: {near: [version-bump-missing, version-went-backwards, terms-changed, status-changed, server-changed, contract-id-changed, classification-changed, base-contract-unreadable]}
drop_without_bump: {head: {amount: null}, fires: [column-removed, major-bump-missing]}
drop_with_minor_bump: {head: {amount: null, info: &minor {version: 1.3.0}}, fires: [column-removed, major-bump-missing]}
major_replaces: {head: {amount: null, info: &major {version: 2.0.0}}, fires: [version-removed], near: [major-bump-missing]}
zero_to_one: {base: {info: {version: 0.9.0}}, head: {amount: null, info: {version: 1.0.0}}, fires: [column-removed]}
unread_may_skip_the_window: {base: &unread {model: {config: {dbt: {consumers: []}}}}, head: {amount: null, info: *major}, fires: [version-removed], verdict: pass}
unread_still_needs_a_bump: {base: *unread, head: {<<: *unread, amount: null}, fires: [column-removed, major-bump-missing]}
unread_only_says_the_change: {head: {<<: *unread, amount: null, info: *major}, fires: [version-removed]}
renamed_by_key: {head: {amount: null, model: {fields: {cents: {type: bigint, config: {dbt: {renamed_from: amount}}}}}}, fires: [column-renamed, major-bump-missing]}
addition_without_bump: {head: &added {model: {fields: {note: {type: text}}}}, fires: [column-added, version-bump-missing]}
addition_with_patch: {head: {<<: *added, info: &patch {version: 1.2.1}}, fires: [column-added, version-bump-missing]}
addition_with_bump: {head: {<<: *added, info: *minor}, fires: [column-added]}
words_without_bump: {head: {amount: {description: New}}, fires: [description-changed, version-bump-missing]}
words_with_patch: {head: {amount: {description: New}, info: *patch}, fires: [description-changed]}
words_rewrapped: {base: {amount: {description: "a b"}}, head: {amount: {description: "a\n b\n"}}}
backwards: {head: {info: {version: 1.1.9}}, fires: [version-went-backwards]}
ten_follows_nine: {base: {info: {version: 1.9.0}}, head: {info: {version: 1.10.0}}}
back_to_a_candidate: {head: {info: {version: 1.2.0-rc.1}}, fires: [version-went-backwards]}
draft_edited: {base: &draft {info: {status: draft}}, head: {<<: *draft, amount: null}, fires: [column-removed], verdict: pass}
draft_released: {base: *draft, fires: [status-changed], near: [contract-unreleased]}
made_a_draft: {head: {<<: *draft, amount: null}, fires: [contract-unreleased, column-removed, major-bump-missing]}
id_changed: {head: {id: sales}, fires: [contract-id-changed]}
owner_changed: {head: {info: {owner: Finance, version: 1.2.1}}, fires: [owner-changed]}
terms_changed: {head: {terms: {usage: Anything}, info: *minor}, fires: [terms-changed]}
notice_shortened: {head: {terms: {noticePeriod: P1M}}, fires: [notice-period-shortened, major-bump-missing]}
notice_lengthened: {head: {terms: {noticePeriod: P1Y}}, near: [notice-period-shortened]}
notice_a_day_short: {head: {model: {config: {dbt: {deprecation_date: "2030-03-31"}}}}, fires: [notice-too-short]}
notice_to_the_day: {head: {model: {config: {dbt: {deprecation_date: "2030-04-01"}}}}, fires: [deprecation-scheduled]}
due_today: {base: &due {model: {config: {dbt: {deprecation_date: "2030-01-01"}}}}, head: *due}
due_yesterday: {base: &late {model: {config: {dbt: {deprecation_date: "2029-12-31"}}}}, head: *late, fires: [version-overdue]}
removed_on_the_day: {base: *due, head: {models: {orders: null, other: {fields: {x: {type: date}}}}, info: *minor}, fires: [version-retired, model-added]}
server_moved: {head: {servers: {prod: {schema: other}}, info: *minor}, fires: [server-changed]}
server_renamed: {head: {servers: {prod: null, live: &server {type: duckdb, database: shop, schema: main}}}}
twin_server_dropped: {base: {servers: {copy: *server}}, head: {info: *minor}, fires: [server-changed]}
owner_first_named: {base: {info: {owner: null}}, head: {info: *patch}, fires: [description-changed]}
classified: {head: {amount: {pii: true, classification: secret}, info: *minor}, fires: [classification-changed, classification-changed]}
unit_stated: {head: {amount: {config: {dbt: {unit: cents}}}, info: *patch}, fires: [description-changed]}
zone_changed: {base: {amount: {config: {dbt: {timezone: UTC}}}}, head: {amount: {config: {dbt: {timezone: CET}}}}, fires: [meaning-changed, major-bump-missing]}
override_narrowed: {base: {amount: {config: {snowflakeType: "number(20,0)"}}}, head: {amount: {config: {snowflakeType: "number(9,0)"}}}, fires: [column-narrowed, major-bump-missing]}
type_synonym: {head: {amount: {type: long}}}
max_length_raised: {base: {amount: {type: text, maxLength: 5}}, head: {amount: {type: text, maxLength: 9}, info: *minor}, fires: [length-limit-raised]}
max_length_dropped: {base: {amount: {type: text, maxLength: 5}}, head: {amount: {type: text}}, fires: [range-loosened, major-bump-missing]}
nested_required_dropped:
  base: {amount: {type: object, fields: {net: {type: int, required: true}}}}
  head: {amount: {type: object, fields: {net: {type: int}}}}
  fires: [column-became-nullable, major-bump-missing]
format_dropped: {base: {amount: {type: text, format: email}}, head: {amount: {type: text}}, fires: [pattern-changed, major-bump-missing]}
pattern_added: {base: {amount: {type: text}}, head: {amount: {type: text, pattern: "^a"}, info: *minor}, fires: [guarantee-tightened], near: [pattern-changed]}
tightened_for_writers:
  base: {model: &both {config: {dbt: {protect: both}}}}
  head: {amount: {required: true}, model: *both}
  fires: [guarantee-tightened, major-bump-missing]
source_gains_required_column:
  base: {model: &source {config: {dbt: {source: shop}}}}
  head: {model: {<<: *source, fields: {note: {type: text, required: true}}}}
  fires: [column-added, guarantee-tightened, major-bump-missing]
model_gains_required_column: {head: {model: {fields: {note: {type: text, required: true}}}, info: *minor}, fires: [column-added, guarantee-added]}
lowered_to_warn: {base: {amount: {minimum: 0}}, head: {amount: {minimum: 0, config: {dbt: {severity: warn}}}}, fires: [guarantee-weakened, major-bump-missing]}
quarantined: {base: {amount: {minimum: 0}}, head: {amount: {minimum: 0, config: {dbt: {severity: quarantine}}}}}
query_respelled:
  base: &query {model: {quality: [{type: sql, query: "select count(*) from {model}", mustBeGreaterThan: 5}]}}
  head: {model: {quality: [{type: sql, query: "SELECT COUNT(*)\nFROM {model};", mustBeGreaterThan: 5}]}}
threshold_lowered: {base: *query, head: {model: {quality: [{type: sql, query: "select count(*) from {model}", mustBeGreaterOrEqualTo: 5}]}}, fires: [check-removed, major-bump-missing]}
threshold_raised: {base: *query, head: {model: {quality: [{type: sql, query: "select count(*) from {model}", mustBeBetween: [6, 9]}]}, info: *minor}, fires: [guarantee-tightened]}
metric_to_required: {base: {amount: {quality: [{type: library, metric: nullValues, mustBe: 0}]}}, head: {amount: {required: true}}}
prose_dropped: {base: {amount: {quality: [{type: text, description: Sane}]}}, head: {info: *minor}, fires: [advisory-check-changed]}
less_available: {head: {servicelevels: {availability: {percentage: 99%}}}, fires: [service-level-weakened, major-bump-missing]}
more_available: {head: {servicelevels: {availability: {percentage: 99.99%}}, info: *minor}, fires: [service-level-raised], near: [service-level-weakened, service-level-changed]}
level_dropped: {head: {servicelevels: {availability: null}}, fires: [service-level-weakened, major-bump-missing]}
retention_cut: {head: {servicelevels: {retention: {period: P1M}}}, fires: [service-level-weakened, major-bump-missing]}
retention_respelled: {head: {servicelevels: {retention: {period: 365 days}}}, near: [service-level-raised]}
latency_raised: {base: {servicelevels: {latency: {threshold: 1h}}}, head: {servicelevels: {latency: {threshold: 2h}}}, fires: [service-level-weakened, major-bump-missing]}
level_in_words: {head: {servicelevels: {availability: {percentage: mostly}}, info: *minor}, fires: [service-level-changed]}
staler:
  base: {servicelevels: {freshness: {threshold: 1h, timestampField: orders.placed_at}}}
  head: {servicelevels: {freshness: {threshold: 2h, timestampField: orders.placed_at}}}
  fires: [freshness-loosened, major-bump-missing]
table_renamed: {head: {model: {config: {dbt: {alias: sales}}}}, fires: [table-moved, major-bump-missing]}
made_protected: {head: {model: {config: {dbt: {access: protected}}}}, fires: [access-narrowed, major-bump-missing]}
tests_only: {head: {model: {config: {dbt: {enforce: false}}}}, fires: [enforcement-off, major-bump-missing]}
metric_to_unique: {base: {amount: {quality: [{type: library, metric: duplicateValues, mustBeLessThan: 1}]}}, head: {amount: {unique: true}}}
unique_to_metric: {base: {amount: {unique: true}}, head: {amount: {quality: [{type: library, metric: duplicateValues, mustBe: 0}]}}}
required_to_metric: {base: &required {amount: {required: true}}, head: {amount: {quality: [{type: library, metric: nullValues, mustBeLessThan: 1}]}}}
required_to_one_percent: {base: *required, head: {amount: {quality: [{type: library, metric: nullValues, unit: percent, mustBeLessThan: 1}]}}, fires: [column-became-nullable, major-bump-missing]}
latency_respelled: {base: {servicelevels: {latency: {threshold: 1h}}}, head: {servicelevels: {latency: {threshold: PT60M}}}}
duration_put_in_words: {head: {servicelevels: {retention: {period: a while}}, info: *minor}, fires: [service-level-changed]}
level_added: {head: {servicelevels: {latency: {threshold: 1h}}, info: *minor}, fires: [service-level-raised]}
worded_retention_dropped: {base: {servicelevels: {retention: {period: long}}}, head: {servicelevels: {retention: null}}, fires: [service-level-weakened, major-bump-missing]}
own_measured_level_dropped: {base: {servicelevels: {repair: {value: 4h}}}, fires: [service-level-weakened, major-bump-missing]}
own_worded_level_dropped: {base: {servicelevels: {repair: {value: soon}}}, head: {info: *minor}, fires: [service-level-changed]}
latency_as_long_as_freshness_dropped:
  base: {servicelevels: {latency: {threshold: 1h}, freshness: &hourly {threshold: 1h, timestampField: orders.placed_at}}}
  head: {servicelevels: {freshness: *hourly}}
  fires: [service-level-weakened, major-bump-missing]
notice_respelled: {head: {terms: {noticePeriod: 90 days}}}
renamed_by_description:
  base: {amount: {description: Cents paid}}
  head: {amount: null, model: {fields: {fee: {type: bigint, description: Other}, paid: {type: bigint, description: Cents paid}}}}
  fires: [column-renamed, column-added, major-bump-missing]
renamed_by_stem:
  head: {amount: null, model: {fields: {fee: {type: bigint}, amount_cents: {type: bigint}}}}
  fires: [column-renamed, column-added, major-bump-missing]
two_strangers_are_no_rename:
  head: {amount: null, model: {fields: {fee: {type: bigint}, tax: {type: bigint}}}}
  fires: [column-removed, column-added, column-added, major-bump-missing]
length_limit_beside_a_sized_type_dropped:
  base: {amount: {type: text, maxLength: 9}, model: {fields: {code: {type: varchar(9)}}}}
  head: {amount: {type: text}, model: {fields: {code: {type: varchar(9)}}}}
  fires: [range-loosened, major-bump-missing]
length_limit_moved_into_the_type:
  base: {amount: {type: varchar(9), maxLength: 9}}
  head: {amount: {type: varchar(9)}}
