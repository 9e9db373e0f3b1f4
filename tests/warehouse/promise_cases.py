"""Each kind of promise, with rows that keep it and one row that breaks it."""

from dataclasses import dataclass, field

NULL = "null"
JINJA = "{{ 1 + 1 }} {% if x %} {# c #} {% endraw %} &#123;"


@dataclass
class Case:
    """The column under test is `value`, unless `fields` names others. Rows are SQL."""

    value: dict
    good: list
    bad: object
    model: dict = field(default_factory=dict)
    fields: dict = field(default_factory=dict)
    constrained: bool = False  # a table refuses the bad row before any test runs
    only: str | None = None


def text(**keys):
    return {"type": "text", **keys}


def integer(**keys):
    return {"type": "integer", **keys}


def metric(name, **keys):
    return {"quality": [{"type": "library", "metric": name, **keys}]}


def query(sql, **keys):
    return {"quality": [{"type": "sql", "query": sql, **keys}]}


def total(**threshold):
    return integer(**query("select sum({field}) from {model};", **threshold))


def quoted(*texts):
    """SQL literals that dbt does not read as Jinja."""
    return [
        "{% raw %}'" + t.replace("'", "''").replace("%}", "%' || '}") + "'{% endraw %}"
        for t in texts
    ]


def formatted(name, good, bad):
    return Case(text(format=name), [*quoted(*good), NULL], quoted(bad)[0])


def ago(hours):
    return f"current_timestamp - interval '{hours} hours'"


PAIR = {"value": integer(), "order": integer()}
TO_PARENT = {"value": integer(references="parent.select")}
ADDRESS = {
    "type": "object",
    "fields": {"zip": text(required=True, pattern=r"^\d{5}$"), "n": integer(minimum=1)},
}
LINES = {"type": "array", "items": {"type": "object", "fields": {"qty": integer(minimum=1)}}}
TAGS = {"type": "array", "items": text(enum=["a", "b"]), "minItems": 1, "uniqueItems": True}
DUCK_ADDRESSES = ["{'zip': '02139', 'n': 1}", NULL]
JSON_ADDRESSES = ["""'{"zip": "02139", "n": null}'""", NULL]
RECENT = {"window": "1d", "windowColumn": "value"}

CASES = {
    "required": Case(integer(required=True), [1], NULL, constrained=True),
    "unique": Case(integer(unique=True), [1, NULL, NULL], 1, constrained=True),
    "key_repeated": Case(integer(primaryKey=True), [1, 2], 2, constrained=True),
    "key_null": Case(integer(primaryKey=True), [1, 2], NULL, constrained=True),
    "composite_key": Case(
        {}, [(1, 1), (1, 2), (2, 1)], (1, 2), {"primaryKey": ["order", "value"]}, PAIR, True
    ),
    "reference": Case({}, [1, NULL], 9, fields=TO_PARENT),
    "enum": Case(text(enum=["on", "no", "001", "1e3"]), quoted("on", "no", "001", "1e3"), "'1'"),
    "enum_hostile": Case(
        text(enum=["it's", "back\\slash", JINJA, "ref('parent')", "é😀", "line\n"]),
        [*quoted("it's", "back\\slash", JINJA, "ref('parent')", "é😀"), "'line' || chr(10)", NULL],
        "'its'",
    ),
    "enum_integer": Case(integer(enum=[1, 2]), [1, 2], 3),
    "enum_float": Case({"type": "float", "enum": [0.1, 0.7]}, [0.1, 0.7], 0.2),
    "enum_boolean": Case({"type": "boolean", "enum": [True]}, ["true"], "false"),
    "enum_date": Case({"type": "date", "enum": ["2024-01-31"]}, ["'2024-01-31'"], "'2024-02-01'"),
    "pattern": Case(text(pattern=r"^\d{3}'\\$"), [*quoted("123'\\"), NULL], "'123'"),
    "pattern_unanchored": Case(text(pattern=r"\bab(?<x>c)\u00e9?"), ["'x abc y'"], "'xabc'"),
    "pattern_braces": Case(text(pattern="^[{%]{2}#}$"), quoted("{%#}", "{{#}"), "'x'"),
    "email": formatted("email", ["o'neil+x@mail.example.com"], "a@b"),
    "uuid": formatted("uuid", ["243c25e5-a081-43a9-AEAB-6d5d5b6cb5e2"], "243c25e5"),
    "uri": formatted("uri", ["urn:a:b", "https://example.com/a?b"], "example.com"),
    "ipv4": formatted("ipv4", ["192.0.2.255"], "192.0.2.256"),
    "ipv6": formatted(
        "ipv6", ["::1", "2001:db8::", "1:2:3:4:5:6:7:8", "::ffff:192.0.2.1"], "1::2::3"
    ),
    "date_time": formatted("date-time", ["2024-01-31T12:00:00Z"], "2024-13-31T12:00:00Z"),
    "too_short": Case(text(minLength=2, maxLength=3), ["'éé'", "'ééé'", NULL], "'é'"),
    "too_long": Case(text(maxLength=3), ["''", "'abc'"], "'abc '"),
    "sized_type": Case({"type": "varchar(3)"}, ["'abc'"], "'abcd'", only="duckdb"),
    "minimum": Case(integer(minimum=0), [0, NULL], -1, constrained=True),
    "exclusive_maximum": Case(integer(exclusiveMaximum=10), [9], 10, constrained=True),
    "range_exact_digits": Case(
        {"type": "decimal", "precision": 38, "scale": 20, "maximum": "1.00000000000000000001"},
        ["'1.00000000000000000001'"],
        "'1.00000000000000000002'",
        constrained=True,
    ),
    "range_float": Case({"type": "float", "maximum": 0.1}, [0.1], 0.11),
    "range_date": Case(
        {"type": "date", "exclusiveMinimum": "2020-01-01"}, ["'2020-01-02'"], "'2020-01-01'"
    ),
    "range_instant": Case(
        {"type": "timestamp", "maximum": "2020-01-01T10:00:00+10:00"},
        ["'2020-01-01 00:00:00+00'"],
        "'2020-01-01 00:00:01+00'",
    ),
    "multiple_of": Case(
        {"type": "decimal", "precision": 6, "scale": 2, "multipleOf": 0.05}, [1.15], 1.16
    ),
    "rule": Case(
        {},
        [(1, 1), (1, NULL)],
        (2, 1),
        {"config": {"dbt": {"rules": [{"expression": '"order" >= value -- never before'}]}}},
        PAIR,
    ),
    "must_be": Case(total(mustBe=3), [1, 2], 1),
    "must_not_be": Case(total(mustNotBe=4), [1, 2], 1),
    "greater_than": Case(total(mustBeGreaterThan=2), [1, 2], -1),
    "greater_or_equal": Case(total(mustBeGreaterOrEqualTo=3), [1, 2], -1),
    "less_than": Case(total(mustBeLessThan=4), [1, 2], 1),
    "less_or_equal": Case(total(mustBeLessThanOrEqualTo=3), [1, 2], 1),
    "between": Case(total(mustBeBetween=[0, 3]), [1, 2], 1),
    "not_between": Case(total(mustNotBeBetween=[4, 9]), [1, 2], 1),
    "sql_other_table": Case(
        integer(),
        [1],
        9,
        query(
            'with known as (select parent."select" as id from parent) -- it\'s {fine}\n'
            "select count(*) from ${schema}.{table} t where t.value not in (select id from known)"
            " and '{{ x }};' <> ''",
            mustBe=0,
        ),
    ),
    "sql_other_dialect": Case(
        integer(),
        [1],
        NULL,
        query("select count_if(`value` is null) from {object}", dialect="databricks", mustBe=0),
    ),
    "null_count": Case(integer(**metric("nullValues", mustBeLessThan=2)), [1, NULL], NULL),
    "null_percent": Case(
        integer(**metric("nullValues", unit="percent", mustBeLessOrEqualTo=25)),
        [1, 2, 3, NULL],
        NULL,
    ),
    "missing": Case(
        text(**metric("missingValues", arguments={"missingValues": [None, "n'a"]}, mustBe=0)),
        ["''"],
        "'n''a'",
    ),
    "invalid_percent": Case(
        text(
            **metric(
                "invalidValues", arguments={"validValues": ["a"]}, unit="percent", mustBeLessThan=50
            )
        ),
        ["'a'", NULL, "'b'"],
        "'c'",
    ),
    "invalid_pattern": Case(
        text(**metric("invalidValues", arguments={"pattern": "^a"}, mustBeLessThan=2)),
        ["'ab'", "'b'"],
        "'c'",
    ),
    "duplicates": Case(
        integer(**metric("duplicateValues", mustBeLessOrEqualTo=1)), [1, 1, NULL, NULL], 1
    ),
    "duplicates_together": Case(
        {},
        [(1, 1), (1, 2)],
        (1, 2),
        metric(
            "duplicateValues",
            arguments={"properties": ["value", "order"]},
            unit="percent",
            mustBeLessThan=10,
        ),
        PAIR,
    ),
    "row_count": Case(integer(), [1, 2], 3, metric("rowCount", mustBeBetween=[1, 2])),
    "daily_row_count": Case(
        {"type": "timestamp"},
        [ago(1), ago(30), ago(40)],
        ago(2),
        metric("rowCount", arguments=RECENT, mustBe=1),
    ),
    "field_required": Case(ADDRESS, DUCK_ADDRESSES, "{'zip': null, 'n': 1}", only="duckdb"),
    "field_pattern": Case(ADDRESS, DUCK_ADDRESSES, "{'zip': 'x', 'n': 1}", only="duckdb"),
    "field_in_list": Case(
        LINES, ["[{'qty': 1}]", "[]", NULL], "[{'qty': 2}, {'qty': 0}]", only="duckdb"
    ),
    "map_value": Case(
        {"type": "map", "keys": text(), "values": integer(minimum=0)},
        ["map(['a'], [0])"],
        "map(['a'], [-1])",
        only="duckdb",
    ),
    "json_field_required": Case(ADDRESS, JSON_ADDRESSES, """'{"zip": null}'""", only="postgres"),
    "json_field_range": Case(
        ADDRESS, JSON_ADDRESSES, """'{"zip": "02139", "n": 0}'""", only="postgres"
    ),
    "json_field_in_list": Case(
        LINES, ["""'[{"qty": 1}]'""", "'null'"], """'[{"qty": 0}]'""", only="postgres"
    ),
    "field_of_json": Case(ADDRESS | {"type": "json"}, JSON_ADDRESSES, """'{"zip": "1234"}'"""),
    "null_in_json": Case(ADDRESS | {"type": "json"}, JSON_ADDRESSES, """'{"zip": null}'"""),
    "item_enum": Case(TAGS, ["array['a', 'b']", NULL], "array['a', 'c']"),
    "too_few_items": Case(TAGS, ["array['a']"], "array[]"),
    "repeated_items": Case(TAGS, ["array['a', 'b']"], "array['a', 'a']"),
}

# Here the bad table has only the bad row: a stale row beside a fresh one is no breach.
FRESHNESS = {
    "fresh_instant": Case({"type": "timestamp"}, [ago(5), ago(99)], ago(7)),
    "fresh_wall_clock": Case(
        {"type": "timestamp_ntz", "config": {"dbt": {"timezone": "Asia/Tokyo"}}},
        [f"timezone('Asia/Tokyo', {ago(5)})"],
        f"timezone('Asia/Tokyo', {ago(7)})",
    ),
    "fresh_day": Case({"type": "date"}, [f"timezone('UTC', {ago(5)})"], ago(60)),
}
