import json

import pytest

from dbt_contracts_gen.contracts.reading import read_contract, read_contracts
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system.files import Folder
from tests.support.projects import dbt, dcg, make_project, query, write_files
from tests.support.topics import TOPIC, field, orders


def table_of(root, text, name=TOPIC):
    write_files(root, {name: text})
    return read_contract(Folder(root), name).interfaces[0]


def types_of(table):
    return {column.name: str(column.type) for column in table.columns}


def guarantees_of(table):
    return {promise.guarantee for promise in table.promises}


def test_avro_types_and_promises(tmp_path):
    money = {"type": "bytes", "logicalType": "decimal", "precision": 12, "scale": 2}
    table = table_of(
        tmp_path,
        orders(
            field("total", ["null", money], default=None),
            field("at", {"type": "long", "logicalType": "timestamp-micros"}),
            field("state", {"type": "enum", "name": "State", "symbols": ["NEW", "PAID"]}),
            field("earlier", {"type": "array", "items": "State"}),
            field("labels", {"type": "map", "values": ["null", "string"]}),
            field("either", ["int", "string"]),
            field("parent", ["null", "Orders"]),
        ),
    )
    assert (table.name, table.keys.source) == ("orders", "checkout")
    assert types_of(table) == {
        "id": "text",
        "total": "decimal(12,2)",
        "at": "timestamp with time zone",
        "state": "text",
        "earlier": "array<text>",
        "labels": "map<text, text>",
        "either": "json",
        "parent": "json",
    }
    found = guarantees_of(table)
    assert {p.NotNull(("at",)), p.AllowedValues(("earlier", "[]"), ("NEW", "PAID"))} <= found
    assert p.NotNull(("total",)) not in found


def test_a_debezium_envelope_gives_its_row(tmp_path):
    stamp = {"type": "long", "connect.name": "io.debezium.time.MicroTimestamp"}
    row = {"type": "record", "name": "Value", "fields": [field("id", "int"), field("at", stamp)]}
    fields = [
        field("before", ["null", row]),
        field("after", ["null", "Value"]),
        field("op", "string"),
    ]
    envelope = {
        "type": "record",
        "name": "Envelope",
        "namespace": "db.public.users",
        "fields": fields,
    }
    table = table_of(tmp_path, json.dumps(envelope))
    assert (table.name, table.keys.source) == ("users", "db_public")
    assert types_of(table) == {"id": "integer", "at": "timestamp"}


def test_a_named_type_is_found_in_a_file_beside_the_schema(tmp_path):
    address = {"type": "record", "name": "geo.Address", "fields": [field("city", "string")]}
    write_files(tmp_path, {"contracts/address.avsc": json.dumps(address)})
    table = table_of(tmp_path, orders(field("to", "geo.Address")))
    assert types_of(table)["to"] == "struct<city text>"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "1:1: error: not valid JSON"),
        ('{"type": "record",\n"name": "a",}', "2:13: error: not valid JSON"),
        ("null", "gives no type"),
        ('{"type": "record", "name": "a"}', "has no `fields`"),
        ("[" * 5_000, "too deep"),
        (orders(field("a", "strnig")), "did you mean `string`"),
        (orders(field("id", "int")), "appears twice"),
        (orders(field("a-b", "int")), "not a valid Avro name"),
        (orders(field("a", "int", default=None)), "13:7: error: the default of `a`"),
        (orders(field("a", ["int", "int"])), "one type twice"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_bad_avro_schema_gets_one_located_error(tmp_path, text, said):
    with pytest.raises(DcgError) as caught:
        table_of(tmp_path, text)
    assert str(caught.value).startswith(TOPIC)
    assert said in str(caught.value)


def test_json_schema_types_and_promises(tmp_path):
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/node"}}}
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "allOf": [{"properties": {"id": {"type": "integer", "minimum": 1}}, "required": ["id"]}],
        "required": ["at", "note"],
        "properties": {
            "at": {"type": "string", "format": "date-time"},
            "note": {"oneOf": [{"type": "null"}, {"type": "string", "maxLength": 9}]},
            "state": {"enum": ["new", None]},
            "tags": {"type": "array", "items": {"type": "string"}},
            "chain": {"$ref": "#/$defs/node"},
            "anything": True,
        },
        "$defs": {"node": node},
    }
    table = table_of(tmp_path, json.dumps(schema), "web.clicks.schema.json")
    assert (table.name, table.keys.source) == ("clicks", "web")
    assert types_of(table) == {
        "id": "bigint",
        "at": "timestamp with time zone",
        "note": "text",
        "state": "text",
        "tags": "array<text>",
        "chain": "struct<next json>",
        "anything": "json",
    }
    assert guarantees_of(table) == {
        *map(p.NotNull, [("id",), ("at",), ("tags", "[]")]),
        p.Range(("id",), p.Interval(1)),
        p.Length(("note",), None, 9),
        p.AllowedValues(("state",), ("new",)),
    }


def test_a_bad_json_schema_gets_one_located_error(tmp_path):
    text = '{"type": "object", "properties": {"id":\n{"type": "string", "required": true}}}'
    with pytest.raises(DcgError, match=r"a\.json:2:20: error: not a valid JSON Schema"):
        table_of(tmp_path, text, "a.json")


def test_other_json_among_the_contracts_is_passed_over(tmp_path):
    shared = {"$schema": "http://json-schema.org/draft-07/schema#", "definitions": {}}
    write_files(tmp_path, {"contracts/shared.json": json.dumps(shared), "contracts/a.json": "[]"})
    assert read_contracts(Folder(tmp_path), ["contracts"]) == ()


def test_a_topic_becomes_a_dbt_source_whose_tests_fail_on_a_bad_row(tmp_path):
    state = {"type": "enum", "name": "State", "symbols": ["NEW", "PAID"]}
    make_project(tmp_path, {TOPIC: orders(field("state", state), field("total", ["null", "long"]))})
    dcg(tmp_path, "generate")
    query(
        tmp_path,
        "create schema checkout; create table checkout.orders as"
        " select 'a' as id, 'LOST' as state, null::bigint as total",
    )
    output = dbt(tmp_path, "test", expect=1).stdout
    assert "FAIL 1 source_checkout_orders_state_accepted_values" in output
    assert "PASS=3 WARN=0 ERROR=1" in output
