"""Each adapter's spelling of a type holds every value, and parses in its dialect."""

import duckdb
import pytest
from sqlglot import exp

from dbt_contracts_gen.adapters import all_adapters, get_adapter
from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.model import types as t
from dbt_contracts_gen.model.errors import DcgError
from tests.support.contracts import column_of, dcs, lowered, odcs

ADAPTERS = [adapter.name for adapter in all_adapters()]
TEXT, LONG = {"type": "text"}, {"type": "long"}
STRUCT = {"type": "object", "fields": {"z": TEXT, "order": LONG}}
ARRAY = {"type": "array", "items": STRUCT}
MAP = {"type": "map", "keys": TEXT, "values": LONG}
WORDS = (
    "number decimal numeric int integer long bigint float double string text varchar boolean"
    " timestamp timestamp_tz timestamp_ntz date time array map object record struct bytes variant"
    " json null"
)
SHAPES = [{"type": word} for word in WORDS.split()] + [
    STRUCT,
    ARRAY,
    MAP,
    {"type": "array", "items": ARRAY},
]


def written(field, adapter):
    return column_of(dcs({"c": field}), adapter=adapter)["data_type"]


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_every_type_parses_in_the_adapters_dialect(adapter):
    for shape in SHAPES:
        text = written(shape, adapter)
        assert exp.DataType.build(text, dialect=get_adapter(adapter).dialect, udt=False), text
        assert parse_type(text, adapter).kind is not t.Kind.OTHER, text


@pytest.mark.parametrize(
    ("adapter", "field", "expected"),
    [
        ("snowflake", {"type": "number"}, "number(38,9)"),
        ("snowflake", {"type": "number", "config": {"snowflakeType": "NUMBER"}}, "number(38,9)"),
        ("snowflake", {"type": "timestamp"}, "timestamp_tz"),
        (
            "snowflake",
            {"type": "timestamp", "config": {"snowflakeType": "TIMESTAMP_LTZ"}},
            "TIMESTAMP_LTZ",
        ),
        (
            "duckdb",
            {"type": "timestamp", "config": {"snowflakeType": "TIMESTAMP_LTZ"}},
            "timestamptz",
        ),
        ("duckdb", {"type": "timestamp_ntz"}, "timestamp"),
        ("duckdb", {"type": "decimal", "precision": 7, "scale": 0}, "decimal(7,0)"),
        ("duckdb", {"type": "text", "maxLength": 3}, "varchar"),
        ("duckdb", ARRAY, 'struct(z varchar, "order" bigint)[]'),
        ("redshift", TEXT, "varchar(max)"),
        ("bigquery", {"type": "decimal", "precision": 12, "scale": 2}, "numeric"),
        ("bigquery", {"type": "decimal", "precision": 38, "scale": 2}, "bignumeric"),
        ("bigquery", {"type": "decimal", "precision": 20, "scale": 10}, "bignumeric"),
        ("bigquery", {"type": "timestamp_ntz"}, "datetime"),
        ("bigquery", ARRAY, "array<struct<z string, `order` int64>>"),
        ("bigquery", {"type": "array", "items": ARRAY}, "json"),
        ("databricks", STRUCT, "struct<z: string, `order`: bigint>"),
        ("databricks", {"type": "struct"}, "variant"),
        ("postgres", {"type": "array", "items": LONG}, "bigint[]"),
        ("postgres", {"type": "array"}, "jsonb"),
        ("postgres", ARRAY, "jsonb"),
        ("trino", MAP, "map(varchar, bigint)"),
        ("clickhouse", LONG, "Nullable(Int64)"),
        ("clickhouse", LONG | {"required": True}, "Int64"),
        ("sqlserver", {"type": "timestamp"}, "datetimeoffset(6)"),
        ("fabric", TEXT, "varchar(max)"),
    ],
)
def test_dcs_types(adapter, field, expected):
    assert written(field, adapter) == expected


def custom(**values):
    return {"customProperties": [{"property": k, "value": v} for k, v in values.items()]}


@pytest.mark.parametrize(
    ("server", "adapter", "keys", "expected"),
    [
        (None, "duckdb", {"physicalType": "DECIMAL(7,2)", **custom(precision=9)}, "DECIMAL(7,2)"),
        (
            None,
            "duckdb",
            {"physicalType": "decimal", **custom(precision="9", scale="0")},
            "decimal(9,0)",
        ),
        (
            None,
            "duckdb",
            {"logicalType": "number", "logicalTypeOptions": {"precision": 5, "scale": 1}},
            "decimal(5,1)",
        ),
        (None, "duckdb", {"logicalType": "integer"}, "bigint"),
        (
            None,
            "duckdb",
            {"logicalType": "integer", "logicalTypeOptions": {"format": "u64"}},
            "ubigint",
        ),
        (
            None,
            "postgres",
            {"logicalType": "integer", "logicalTypeOptions": {"format": "u64"}},
            "numeric(20,0)",
        ),
        (
            None,
            "duckdb",
            {"physicalType": "timestamp", "logicalTypeOptions": {"timezone": True}},
            "timestamptz",
        ),
        (None, "duckdb", {"physicalType": "array<struct<a:int>>"}, "struct(a integer)[]"),
        (None, "duckdb", {"physicalType": "Name", "logicalType": "string"}, "varchar"),
        (
            "clickhouse",
            "clickhouse",
            {"physicalType": "LowCardinality(String)"},
            "LowCardinality(String)",
        ),
        ("clickhouse", "clickhouse", {"physicalType": "UInt8"}, "UInt8"),
        ("clickhouse", "clickhouse", {"physicalType": "string", "required": True}, "String"),
        (
            "snowflake",
            "snowflake",
            {"physicalType": "NUMBER", "logicalType": "number"},
            "number(38,9)",
        ),
        (
            "snowflake",
            "snowflake",
            {"physicalType": "NUMBER", "logicalType": "integer"},
            "number(38,0)",
        ),
        ("snowflake", "duckdb", {"physicalType": "FLOAT"}, "double"),
        ("bigquery", "duckdb", {"physicalType": "TIMESTAMP"}, "timestamptz"),
        ("bigquery", "bigquery", {"physicalType": "BIGNUMERIC"}, "BIGNUMERIC"),
        ("bigquery", "bigquery", {"physicalType": "NUMERIC(10,2)"}, "numeric"),
        ("redshift", "redshift", {"physicalType": "varchar"}, "varchar(max)"),
        ("postgres", "postgres", {"physicalType": "serial"}, "integer"),
        ("oracle", "duckdb", {"physicalType": "DATE"}, "timestamp"),
    ],
)
def test_odcs_types(server, adapter, keys, expected):
    document = odcs({"name": "c", **keys}, server=server)
    assert column_of(document, adapter=adapter)["data_type"] == expected


@pytest.mark.parametrize("kind", ["table", "view"])
def test_a_decimal_with_no_size_gets_the_default_and_a_warning(kind):
    result = lowered(dcs({"c": {"type": "decimal"}}, type=kind), default_decimal=(20, 4))
    assert result.models[0].entry["versions"][0]["columns"][0]["data_type"] == "decimal(20,4)"
    assert [remark.rule for remark in result.remarks] == ["decimal-unsized"]


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        ({"type": "decimal", "precision": 50}, "would be rounded"),
        ({"type": "strng"}, "no type like `strng`"),
        ({"description": "x"}, "has no type"),
        ({"type": "text", "config": {"duckdbType": "int); drop table x"}}, "is not a type"),
        ({"type": "text", "config": {"duckdbType": "{{ env_var('A') }}"}}, "is not a type"),
    ],
)
def test_a_type_that_we_would_have_to_guess_is_an_error(field, cause):
    with pytest.raises(DcgError, match=cause) as error:
        written(field, "duckdb")
    assert error.value.at.path == ("models", "t", "fields", "c")


def test_an_unknown_adapter_is_an_error():
    with pytest.raises(DcgError, match="did you mean `snowflake`"):
        get_adapter("snowflak")


def test_every_word_that_duckdb_reserves_is_quoted():
    query = "select keyword_name from duckdb_keywords() where keyword_category ~ '^(res|type).*'"
    words = [word for (word,) in duckdb.sql(query).fetchall()]
    assert len(words) > 50
    assert [word for word in words if not get_adapter("duckdb").needs_quotes(word)] == []


@pytest.mark.parametrize(
    ("adapter", "name", "quoted"),
    [
        ("snowflake", "order_id", False),
        ("snowflake", "ORDER_ID", False),
        ("snowflake", "OrderId", True),
        ("postgres", "ORDER_ID", True),
        ("postgres", "user", True),
        ("duckdb", "OrderId", False),
        ("bigquery", "hash", True),
    ],
)
def test_names_are_quoted_only_where_needed(adapter, name, quoted):
    assert column_of(dcs({name: TEXT}), adapter=adapter).get("quote", False) is quoted


@pytest.mark.parametrize(
    ("adapter", "text", "meaning"),
    [
        ("duckdb", "struct(a VARCHAR(9), b int8[])", "struct<a varchar(9), b array<bigint>>"),
        ("duckdb", "INTEGER ARRAY", "array<integer>"),
        ("duckdb", "map(text, float)", "map<text, float>"),
        ("duckdb", "NUMERIC", "decimal(18,3)"),
        ("snowflake", "VARCHAR(16777216)", "text"),
        ("snowflake", "int", "decimal(38,0)"),
        ("bigquery", "struct<t timestamp>", "struct<t timestamp with time zone>"),
        ("clickhouse", "Array(Nullable(Int8))", "array<tinyint>"),
        ("clickhouse", "DateTime64(3, 'UTC')", "timestamp(3) with time zone"),
        ("trino", "row(a timestamp(6) with time zone)", "struct<a timestamp with time zone>"),
        ("postgres", "My_Domain ( 3 )", "my_domain(3)"),
    ],
)
def test_a_spelling_means_what_its_adapter_says(adapter, text, meaning):
    assert str(parse_type(text, adapter)) == meaning
