import json

import jsonschema_rs
import pytest

from dbt_contracts_gen.contracts.reading import read_contracts
from dbt_contracts_gen.contracts.schema import schema_findings
from dbt_contracts_gen.system.files import Folder
from tests.contracts.test_reading import DCS
from tests.support.projects import CORPUS, SAMPLE, dcg, needs_shared, write_files

ODCS = """\
apiVersion: v3.0.2
kind: DataContract
id: shop
version: 1.0.0
schema:
  - name: orders
    properties:
      - name: id
        logicalType: integer
"""
PLAIN_DCS = DCS[: DCS.index("      on:")] + "      id:\n        type: long\n"


def lint(tmp_path, text, expect):
    write_files(tmp_path, {"contracts/c.yaml": text})
    report = json.loads(dcg(tmp_path, "lint", "--format", "json", expect=expect).stdout)
    assert report["verdict"] == ("block" if expect else "pass")
    return [(f["rule"], f["line"], f"{f['message']} {f['help']}") for f in report["findings"]]


@pytest.mark.parametrize(
    ("text", "rule", "line", "words"),
    [
        (PLAIN_DCS + "        requiered: true\n", "near-miss-key", 13, "did you mean `required`"),
        (PLAIN_DCS + "        primary_key: true\n", "near-miss-key", 13, "`primaryKey`"),
        (PLAIN_DCS + "        nullable: false\n", "near-miss-key", 13, "`required`"),
        (PLAIN_DCS + "servicelevel: {}\n", "near-miss-key", 13, "`servicelevels`"),
        (PLAIN_DCS + "        required: maybe\n", "schema-violation", 13, "true or false"),
        (PLAIN_DCS + "        $ref: '#/nowhere'\n", "contract-unusable", 13, "points at nothing"),
        (PLAIN_DCS + "        pattern: '['\n", "contract-unusable", 13, "no regular expression"),
        (ODCS + "        requiered: true\n", "near-miss-key", 10, "`required`"),
        (ODCS + "        minimum: 1\n", "schema-violation", 10, "`minimum` is not allowed here"),
        (ODCS.replace("id: shop\n", ""), "schema-violation", 1, "has no `id`"),
    ],
)
def test_each_fault_is_reported_once_with_its_line(tmp_path, text, rule, line, words):
    [finding] = lint(tmp_path, text, 1)
    assert finding[:2] == (rule, line)
    assert words in finding[2]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN_DCS + "        x-steward: me\n        required: yes\n",
        ODCS + "        logicalTypeOptions: {minimum: 0.5, exclusiveMinimum: true}\n",
        ODCS + "        quality: [{rule: duplicateCount, mustBe: 0}]\n",
        ODCS.replace("logicalType: integer", "physicalType: bigint"),
    ],
)
def test_what_the_declared_release_allows_is_no_fault(tmp_path, text):
    assert lint(tmp_path, text, 0) == []


def test_a_file_elsewhere_is_reported_with_its_line(tmp_path):
    write_files(tmp_path, {"c.yaml": PLAIN_DCS + "        requiered: true\n", "here/x": ""})
    result = dcg(tmp_path / "here", "lint", tmp_path / "c.yaml", expect=1)
    assert f"{tmp_path / 'c.yaml'}:13:9: " in result.stdout


def test_two_files_with_one_version_of_a_model(tmp_path):
    write_files(tmp_path, {"contracts/b.yaml": PLAIN_DCS})
    assert "described twice" in lint(tmp_path, PLAIN_DCS, 1)[0][2]


@pytest.mark.parametrize("files", [{}, {"contracts/c.yaml": "a: [1"}, {"dcg.yml": "contract: x"}])
def test_a_lint_that_could_not_look_does_not_pass(tmp_path, files):
    result = dcg(write_files(tmp_path, files), "lint", expect=2)
    assert (result.stdout, "help:" in result.stderr) == ("", True)


def test_the_sample_is_clean():
    assert json.loads(dcg(SAMPLE, "lint", "--format", "json").stdout)["findings"] == []


@needs_shared
def test_no_public_contract_that_is_valid_for_its_release_is_called_invalid():
    valid = []
    for contract in read_contracts(Folder(CORPUS), ["dcs", "odcs", "pairs"]):
        document = json.loads(json.dumps(contract.document))
        release = document.get("dataContractSpecification") or document["apiVersion"][1:]
        [schema] = CORPUS.glob(f"schemas/{contract.standard.value}-{release}*.json")
        if jsonschema_rs.is_valid(json.loads(schema.read_text()), document, validate_formats=False):
            valid.append(contract)
    assert len(valid) > 60
    faults = (finding for contract in valid for finding in schema_findings(contract))
    assert [f for f in faults if f.rule == "schema-violation"] == []
