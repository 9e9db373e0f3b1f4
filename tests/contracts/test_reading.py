"""Both formats, as people really write and save them, give one model."""

import json
import threading
from datetime import date, timedelta
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from dbt_contracts_gen.contracts.reading import read_contract, read_contracts
from dbt_contracts_gen.model import promises as p
from dbt_contracts_gen.model.durations import parse_duration
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.system.files import Folder
from dbt_contracts_gen.system.http import fetch_document
from tests.support.contracts import Memory, dcs, odcs, read
from tests.support.projects import write_files

DCS = """\
dataContractSpecification: 1.1.0
id: shop
info:
  title: Shop
  version: 1.10
  owner: Checkout
models:
  orders:
    description: "tab\there é"
    fields:
      on: {type: text, required: true, enum: [yes, no, 007, 1.10, True]}
      no: {type: long, primaryKey: true, exclusiveMinimum: 0}
      null: {type: decimal, precision: 12, scale: 2, references: orders.no}
"""
ODCS = """\
apiVersion: v3.2.0
kind: DataContract
id: shop
name: Shop
version: 1.10
team: {name: Checkout}
schema:
  - name: orders
    description: "tab\there é"
    properties:
      - name: on
        logicalType: string
        required: yes
        enum: [{value: yes}, {value: no}, {value: 007}, {value: 1.10}, {value: "True"}]
      - name: no
        logicalType: integer
        primaryKey: true
        logicalTypeOptions: {minimum: 0, exclusiveMinimum: true}
      - name: null
        logicalType: number
        logicalTypeOptions: {precision: 12, scale: 2}
        relationships: [{to: orders.no}]
"""


def guarantees(contract):
    return [promise.guarantee for promise in contract.interfaces[0].promises]


def test_yaml_words_and_numbers_stay_as_written():
    contract = read(DCS)
    assert contract.version == "1.10"
    assert [(c.name, str(c.type)) for c in contract.interfaces[0].columns] == [
        ("on", "text"),
        ("no", "bigint"),
        ("null", "decimal(12,2)"),
    ]
    assert guarantees(contract) == [
        p.NotNull(("on",)),
        p.PrimaryKey(("no",)),
        p.Reference(("null",), "orders", ("no",)),
        p.AllowedValues(("on",), ("yes", "no", "007", "1.10", "True")),
        p.Range(("no",), p.Interval(Decimal(0), exclusive_minimum=True)),
    ]


def test_the_two_formats_give_the_same_tables():
    assert read(ODCS).interfaces == read(DCS).interfaces


@pytest.mark.parametrize("text", [DCS, ODCS], ids=["dcs", "odcs"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: f"---\n{text}...\n".encode(),
        lambda text: text.replace("text,", "TEXT,").replace("string", "STRING").encode(),
    ],
)
def test_however_it_was_saved_it_reads_the_same(text, save):
    assert read(save(text)) == read(text)


def test_json_with_tabs_and_emoji():
    document = dcs({"a": {"type": "text", "description": "😀 \\ud83d"}})
    assert (
        read(json.dumps(document, indent="\t")).interfaces[0].columns[0].description == "😀 \\ud83d"
    )


@pytest.mark.parametrize(
    "keys",
    [
        {"enum": [{"value": "a"}]},
        {"logicalTypeOptions": {"enum": ["a"]}},
        {"customProperties": [{"property": "enum", "value": ["a"]}]},
        {
            "quality": [
                {"metric": "invalidValues", "arguments": {"validValues": ["a"]}, "mustBe": 0}
            ]
        },
        {"quality": [{"rule": "validValues", "validValues": ["a"]}]},
    ],
)
def test_every_spelling_of_allowed_values(keys):
    contract = read(odcs({"name": "c", "logicalType": "string", **keys}))
    assert guarantees(contract) == [p.AllowedValues(("c",), ("a",))]


def test_physical_names_are_used_wherever_the_logical_ones_are_written():
    column = {"name": "Loaded", "physicalName": "load_ts", "logicalType": "timestamp"}
    levels = [
        {"property": "latency", "value": 6, "unit": "h", "element": "t.Loaded"},
        {"property": "endOfLife", "value": "2031-05-12T09:30:10-08:00"},
    ]
    link = {"from": "t.Loaded", "to": "schema/t/properties/Loaded"}
    contract = read(
        odcs(column, physicalName="t1", relationships=[link], top={"slaProperties": levels})
    )
    assert (contract.interfaces[0].alias, contract.interfaces[0].deprecation_date) == (
        "t1",
        date(2031, 5, 12),
    )
    assert guarantees(contract) == [
        p.Reference(("load_ts",), "t", ("load_ts",)),
        p.Freshness("load_ts", timedelta(hours=6)),
    ]


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("PT6H", 6),
        ("25h", 25),
        ("P1DT30M", 24.5),
        ("P3M", 2160),
        ("90 Days", 2160),
        ("1h 30m", 1.5),
        ("daily", 24),
    ],
)
def test_durations(text, hours):
    assert parse_duration(text) == timedelta(hours=hours)


@pytest.mark.parametrize("text", ["", "P", "6", "soon", "3 moons"])
def test_what_is_no_duration(text):
    assert parse_duration(text) is None


SHARED = {
    "defs/a.yaml": "definitions: {address: {type: object, fields: {zip: {$ref: 'b.yaml'}}}}",
    "defs/b.yaml": "{type: text, required: true, maxLength: 5}",
}


def test_refs_are_followed_across_files_each_from_its_own_folder():
    fields = {
        "home": {"$ref": "defs/a.yaml#/definitions/address"},
        "zip": {"$ref": "file://defs/a.yaml#/definitions/address/fields/zip", "required": False},
    }
    contract = read(dcs(fields), **SHARED)
    assert [str(column.type) for column in contract.interfaces[0].columns] == [
        "struct<zip text>",
        "text",
    ]
    assert guarantees(contract) == [
        p.NotNull(("home", "zip")),
        p.Length(("home", "zip"), None, 5),
        p.Length(("zip",), None, 5),
    ]
    assert contract.interfaces[0].promises[0].location.file == "defs/b.yaml"
    assert contract.includes == ("defs/a.yaml", "defs/b.yaml")


def test_a_type_that_holds_itself_ends_in_json():
    tree = {"$ref": "#/definitions/tree"}
    definitions = {"tree": {"type": "object", "fields": {"kids": {"type": "array", "items": tree}}}}
    contract = read(dcs({"root": tree}, top={"definitions": definitions}))
    assert str(contract.interfaces[0].columns[0].type) == "struct<kids array<json>>"
    assert [remark.rule for remark in contract.remarks] == ["recursive-type"]


def test_a_url_is_fetched_only_when_allowed():
    asked = []

    class Definitions(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(SHARED[self.path[1:]].encode())

    with HTTPServer(("127.0.0.1", 0), Definitions) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/defs/a.yaml#/definitions/address"
        tree = Memory({"c.yaml": json.dumps(dcs({"home": {"$ref": url}}))})
        with pytest.raises(DcgError, match="--allow-remote-refs"):
            read_contract(tree, "c.yaml")
        assert asked == []
        contract = read_contract(tree, "c.yaml", fetch=fetch_document)
        server.shutdown()
    assert str(contract.interfaces[0].columns[0].type) == "struct<zip text>"


@pytest.mark.parametrize("target", ["../../secret.yaml", "link.yaml", "{outside}/secret.yaml"])
def test_a_ref_cannot_leave_the_repository(tmp_path, target):
    document = dcs({"a": {"$ref": target.format(outside=tmp_path)}})
    write_files(
        tmp_path, {"secret.yaml": "type: text", "repo/contracts/c.yaml": json.dumps(document)}
    )
    (tmp_path / "repo/contracts/link.yaml").symlink_to(tmp_path / "secret.yaml")
    with pytest.raises(DcgError, match="outside the repository"):
        read_contract(Folder(tmp_path / "repo"), "contracts/c.yaml")


def field(text):
    return DCS + f"      extra: {text}\n"


ALIASES = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40)
)
WIDE = {
    f"d{n}": {"fields": {k: {"$ref": f"#/definitions/d{n + 1}"} for k in "abcdefgh"}}
    for n in range(20)
}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (DCS + "      on: {type: text}\n", 14, "`on` appears twice"),
        (DCS + "      ON: {type: text}\n", 14, "`ON` appears twice"),
        (DCS + "\textra: 1\n", 14, "plain spaces"),
        (DCS + "<<<<<<< HEAD\n", 14, "merge conflict"),
        (DCS + "---\na: 1\n", 15, "more than one YAML document"),
        (DCS.encode("cp1252"), 9, "save it as UTF-8"),
        (field('{pattern: "\\d"}'), 14, "single quotes"),
        (field("{description: {{ doc }}}"), 14, "put quotes around"),
        (field("text"), 14, "must be a mapping"),
        (field("{required: maybe}"), 14, "true or false"),
        (field("{maxLength: ten}"), 14, "must be a number"),
        (field("{$ref: '#/models/ordrs'}"), 14, "did you mean `orders`"),
        (field("{$ref: '#/models/orders/fields/extra'}"), 14, "leads back to itself"),
        (field("{$ref: gone.yaml}"), 14, "no file gone.yaml"),
        (field("{config: {dbt: {unti: cents}}}"), 14, "did you mean `unit`"),
        (field("{config: {dbt: {deprecation_date: 31/1/2030}}}"), 14, "YYYY-MM-DD"),
        (DCS + "    primaryKey: [nul]\n", 14, "did you mean `null`"),
        (DCS.replace("1.1.0", "2.0.0"), 1, "newer than this release"),
        (DCS.replace("dataContractSpecification", "spec"), 1, "does not say that it is a contract"),
        ("", 1, "is empty"),
        (f"```yaml\n{DCS}```\n", 1, "pasted text"),
        (DCS.replace("id: ", "id:\u00a0"), 3, "non-breaking"),
        ("[" * 200 + "]" * 200, 1, "levels deep"),
        (ALIASES, 19, "aliases are expanded"),
        (
            json.dumps(
                dcs(
                    {"a": {"$ref": "#/definitions/d0"}},
                    top={"definitions": WIDE | {"d20": {"type": "int"}}},
                )
            ),
            1,
            "50,000 fields",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_bad_input_gets_its_line_its_cause_and_a_fix(text, line, cause):
    with pytest.raises(DcgError, match=cause) as error:
        read(text)
    assert (error.value.at.file, error.value.at.line) == ("c.yaml", line)


def test_other_yaml_in_the_folder_is_passed_over():
    tree = Memory(
        {"contracts/a.yml": DCS, "contracts/defs.yaml": "type: text", "contracts/x.md": ":"}
    )
    assert [contract.file for contract in read_contracts(tree, ["contracts"])] == [
        "contracts/a.yml"
    ]


@pytest.mark.parametrize(
    ("kind", "specification"),
    [
        ("dbt", "models: [{name: t, columns: [{name: id, data_type: bigint, tests: [not_null]}]}]"),
        ("json-schema", {"t": {"properties": {"id": {"type": "integer"}}, "required": ["id"]}}),
        (
            "bigquery",
            {"t": "schema: {fields: [{name: id, type: INTEGER, mode: REQUIRED}]}"},
        ),
        ("sql-ddl", "-- one table\nCREATE TABLE s.t (id BIGINT NOT NULL);"),
    ],
)
def test_the_embedded_schemas_of_the_first_release(kind, specification):
    expected = dcs({"id": {"type": "long", "required": True}})
    head = {key: expected[key] for key in ("id", "info")} | {"dataContractSpecification": "0.9.0"}
    contract = read(head | {"schema": {"type": kind, "specification": specification}})
    assert contract.interfaces == read(expected).interfaces
