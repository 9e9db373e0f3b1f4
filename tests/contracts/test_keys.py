"""No key is dropped in silence, and no advice loses or inverts a promise."""

import json
from datetime import timedelta

import jsonschema_rs
import pytest

from dbt_contracts_gen.contracts.reading import read_contracts
from dbt_contracts_gen.contracts.releases import newer_words
from dbt_contracts_gen.contracts.schema import file_faults
from dbt_contracts_gen.model.durations import parse_duration
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.system.files import Folder
from tests.support.contracts import read
from tests.support.projects import (
    CORPUS,
    commit_all,
    dcg,
    git,
    make_project,
    needs_shared,
    write_files,
)


def dcs(field="type: text", model="", top="", release="1.2.1"):
    return f"""\
dataContractSpecification: {release}
id: depot
info: {{title: Depot, version: 1.0.0}}
models:
  bays:
    {model}
    fields:
      seen: {{type: timestamp}}
      door: {{{field}}}
{top}
"""


def odcs(field="logicalType: string", model="", top="", release="3.1.0"):
    return f"""\
apiVersion: v{release}
kind: DataContract
id: depot
version: 1.0.0
status: active
schema:
  - name: bays
    {model}
    properties:
      - {{name: seen, logicalType: date}}
      - {{name: door, {field}}}
{top}
"""


def findings(text, **others):
    contract = read(text, **others)
    found = (*contract.remarks, *file_faults(contract), *newer_words(contract))
    return [(one.rule, f"{one.message} {one.help}") for one in found]


def check(keys):
    return f"quality: [{{{keys}}}]"


def sla(keys):
    return f"slaProperties: [{{{keys}}}]"


def level(text):
    return dcs(top=f"servicelevels: {{{text}}}")


UNREAD, CUT, MISPLACED = "key-unread", "value-cut-short", "dbt-key-misplaced"
SLIP, INVALID, UNCLEAR = "near-miss-key", "schema-violation", "duration-unclear"
NUMBER, PRIVATE = "logicalType: integer", "{access: private}"
NULLS = "type: library, metric: nullValues, mustBe: 0"
FAULTS = [
    (dcs("type: integer, physicalType: bigint"), UNREAD, "data_type: 'bigint'"),
    (dcs("type: text, physicalName: gate"), UNREAD, "name: gate"),
    (dcs("type: text, steward: me"), UNREAD, "`config`"),
    (dcs("type: text, allowedValues: [a]"), UNREAD, "`enum`"),
    (dcs("type: text, values: {type: text}"), UNREAD, "`enum`"),
    (dcs("type: double, precision: 9"), UNREAD, "decimal"),
    (dcs("type: integer, format: email"), UNREAD, "only text"),
    (dcs("type: text, config: {required: true}"), UNREAD, "to the column itself"),
    (dcs("type: text, tests: [unique]"), UNREAD, "engine: dbt"),
    (dcs("type: text, required: true, nullable: true"), UNREAD, "required: false"),
    (dcs(model="access: private"), UNREAD, "under the `dbt` key"),
    (dcs(model="config: {materialized: view}"), UNREAD, "under the `dbt` key"),
    (dcs(model="freshness: 1h"), UNREAD, "`servicelevels`"),
    (dcs(top=check(NULLS)), UNREAD, "under the model"),
    (dcs(model=check("type: text, description: a, mustBe: 0")), UNREAD, "`mustBe`"),
    (dcs(f"type: text, {check(NULLS + ', arguments: {pattern: a}')}"), UNREAD, "invalidValues"),
    (level("retention: {period: 1y, threshold: 2y}"), UNREAD, "`period`"),
    (odcs(model="customProperties: [{property: access, value: private}]"), UNREAD, "`dbt`"),
    (odcs(top=sla("property: av, value: 99, colum: a"), release="3.0.2"), UNREAD, "`colum`"),
    (dcs("type: text, required:true"), UNREAD, "`required: true`, with a space"),
    (dcs("type: text, description: red, or green"), UNREAD, "in quotes"),
    (odcs("logicalType: string, required:true"), INVALID, "`required: true`, with a space"),
    (dcs("type: integer, maximum: 1,000"), CUT, "ends `maximum` at `1`"),
    (dcs("type: text, pattern: ^a,b$"), CUT, "in quotes"),
    (odcs(f"{NUMBER}, logicalTypeOptions: {{maximum: 2,5}}"), CUT, "a dot"),
    (odcs("logicalType: number, physicalType: decimal(9,2)"), CUT, "in quotes"),
    (odcs(top=sla("property: th, value: 1,000")), CUT, "`value`"),
    (odcs(model=check("metric: rowCount, mustBeBetween: [5,000]")), CUT, "two values"),
    (dcs(model=f"dbt: {PRIVATE}"), MISPLACED, "config: {dbt"),
    (dcs(top=f"dbt: {PRIVATE}"), MISPLACED, "config: {dbt"),
    (dcs("type: text, dbt: {unit: cents}"), MISPLACED, "config: {dbt"),
    (dcs(model=f"config: {{meta: {{dbt: {PRIVATE}}}}}"), MISPLACED, "`meta`"),
    (dcs(model=f"customProperties: [{{property: dbt, value: {PRIVATE}}}]"), MISPLACED, "config"),
    (odcs(model=f"config: {{dbt: {PRIVATE}}}"), MISPLACED, "property: dbt"),
    (odcs(model=f"customProperties: [{{property: DBT, value: {PRIVATE}}}]"), MISPLACED, "`DBT`"),
    (dcs("type: text, nullable: false"), SLIP, "`required: true`"),
    (dcs("type: text, nullable: true"), SLIP, "`required: false`"),
    (dcs("type: integer, inclusiveMinimum: 1"), SLIP, "`minimum`"),
    (dcs("type: text, ref: bays.door"), SLIP, "references:"),
    (dcs("type: datetime"), INVALID, "timestamp_ntz"),
    (dcs("type: varchar(9)"), INVALID, "keep `varchar(9)`"),
    (odcs("logicalType: string, isNullable: false"), INVALID, "`required: true`"),
    (odcs(f"{NUMBER}, minimum: 1"), INVALID, "under `logicalTypeOptions`"),
    (odcs(f"{NUMBER}, references: a.b"), INVALID, "relationships"),
    (odcs("logicalType: datetime"), INVALID, "`logicalType: timestamp`"),
    (odcs(model=check("metric: nonNullValues, mustBe: 9")), INVALID, "must not happen"),
    (level("freshness: {threshold: 1M, timestampField: seen}"), UNCLEAR, "1 months"),
    (level("retention: {period: 6m}"), UNCLEAR, "6 months"),
    (dcs(top="terms: {noticePeriod: 3m}"), UNCLEAR, "3 months"),
    (dcs(model="config: {dbt: {notice_period: 3M}}"), UNCLEAR, "3 months"),
    (odcs(top=sla("property: latency, value: 1, unit: M, element: seen")), UNCLEAR, "1 months"),
    (level("retention: {period: 1y, timestampField: a}"), "service-level-unmeasurable", "`a`"),
    (odcs("logicalType: timestamp", release="3.0.2"), "newer-than-release", "3.1.0"),
    (dcs("type: json", release="1.1.0"), "newer-than-release", "1.2.0"),
]


@pytest.mark.parametrize(("text", "rule", "words"), FAULTS, ids=range(len(FAULTS)))
def test_each_fault_is_told_once_with_advice_that_keeps_the_promise(text, rule, words):
    [(found, said)] = findings(text)
    assert found == rule and words in said, said


@pytest.mark.parametrize("key", ["mustNotBeGreaterThan", "mustBeEqualTo", "mustNotBeLessThan"])
def test_no_operator_is_offered_for_one_that_says_otherwise(key):
    said = findings(odcs(model=check(f"metric: rowCount, mustBe: 1, {key}: 5")))
    assert said and "did you mean" not in str(said)


@pytest.mark.parametrize(
    "text",
    [
        dcs("type: text, title: Door, examples: [a], links: {dbt: 'https://a.b'}, x-own: 1"),
        dcs("type: date, format: yyyy-MM-dd, config: {steward: me, avroType: int}"),
        dcs("type: array, items: {type: text}, minItems: 1, uniqueItems: true"),
        dcs(top="servers: {prod: {type: local, path: a, dbt: {version: '1.9'}}}"),
        dcs(model=check("type: library, rule: rowCount, mustBe: 1"), release="1.2.0"),
        level("freshness: {threshold: 15m, timestampField: seen}, retention: {period: P6M}"),
        odcs("logicalType: string, businessName: Door, criticalDataElement: true, examples: [a]"),
        odcs(model="customProperties: [{property: owner, value: me}]"),
        odcs(top="team: [{username: mara, comment: Ask before noon}]", release="3.0.0"),
    ],
)
def test_what_only_describes_is_no_fault(text):
    assert findings(text) == []


def test_a_definition_in_another_file_is_looked_at_too():
    shared = {"shared.yaml": "door: {type: text, requiered: true}"}
    [(rule, said)] = findings(dcs("$ref: 'shared.yaml#/door'"), **shared)
    assert rule == UNREAD and "`required`" in said


@pytest.mark.parametrize(
    ("text", "days"),
    [("1M", None), ("1 M", None), ("P1M", 30), ("1y6m", 545), ("1M15D", 45), ("1D1440M", 2)],
)
def test_an_m_is_a_month_only_where_that_is_clear(text, days):
    assert parse_duration(text) == (days and timedelta(days))


@pytest.mark.parametrize("text", [dcs(model=f"dbt: {PRIVATE}"), dcs("type: long, maximum: 1,000")])
def test_generate_refuses_a_contract_that_it_would_misread_and_the_gate_still_runs(tmp_path, text):
    root = make_project(tmp_path, {"contracts/c.yaml": text})
    commit_all(root)
    assert "contracts/c.yaml:" in dcg(root, "generate", expect=2).stderr
    assert not (root / "models/contracts").exists()
    dcg(root, "lint", expect=1)
    dcg(root, "check", "--contracts-only", "--base=main")


@pytest.mark.parametrize("name", ["dcg.yaml", ".dcg.yml", "contracts/dcg.yml"])
def test_settings_under_another_name_are_refused_until_they_are_moved(tmp_path, name):
    write_files(tmp_path, {"contracts/c.yaml": dcs(), name: "adapter: duckdb"})
    commit_all(tmp_path)
    assert f"{name}:1: error" in dcg(tmp_path, "lint", expect=2).stderr
    git(tmp_path, "mv", name, "dcg.yml")
    dcg(tmp_path, "check", "--contracts-only", "--base=main")


# What a release did not have at all is judged as the release that brought it does.
LATER = {
    "v3.0.0": ("authoritativeDefinitions", "relationships"),
    "v3.0.2": ("relationships",),
    "0.9.2": ("quality", "lineage"),
    "0.9.3": ("quality", "lineage"),
}


def edits(node):
    """Change the document in place in each small way, and undo it."""
    if isinstance(node, dict):
        node["remark"] = "a"
        yield
        del node["remark"]
        for key in list(node):
            value = node.pop(key)
            yield
            node[key] = value
    for inner in list(node.values() if isinstance(node, dict) else node[:2]):
        if isinstance(inner, dict | list):
            yield from edits(inner)


@needs_shared
@pytest.mark.parametrize(
    ("name", "releases"),
    [
        ("odcs/odcs--full-example.yaml", ["v3.0.0", "v3.0.2", "v3.1.0"]),
        ("odcs/cli--excel-shipments-odcs.yaml", ["v3.0.1", "v3.0.2"]),
        ("dcs/spec--v1.2.0-orders-latest.yaml", ["0.9.2", "0.9.3", "1.1.0", "1.2.0"]),
    ],
)
def test_an_edit_that_the_declared_release_allows_breaks_no_schema(name, releases):
    [contract] = read_contracts(Folder(CORPUS), [name])
    wrong = []
    for release in releases:
        document = json.loads(json.dumps(contract.document))
        document["apiVersion" if release[0] == "v" else "dataContractSpecification"] = release
        [file] = CORPUS.glob(f"schemas/{contract.standard.value}-{release.lstrip('v')}*.json")
        official = jsonschema_rs.validator_for(json.loads(file.read_text()), validate_formats=False)

        def faults(document=document, official=official):
            ours = file_faults(replace(contract, document=document))
            theirs = {tuple(error.instance_path) for error in official.iter_errors(document)}
            return {f.location.path for f in ours if f.rule == INVALID}, theirs

        before, refused = faults()
        for _ in edits(document):
            ours, theirs = faults()
            for path in (p for p in ours - before if not {*p} & {*LATER.get(release, ())}):
                is_theirs = any(one[: len(path) - 1] == path[:-1] for one in theirs)
                wrong += [] if is_theirs or theirs != refused else [(release, path)]
    assert not wrong
