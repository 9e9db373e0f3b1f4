import json
from pathlib import Path

import jsonschema_rs
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dbt_contracts_gen.contracts.reading import read_contract
from dbt_contracts_gen.contracts.schema import schema_findings
from dbt_contracts_gen.generation.lowered import Target
from dbt_contracts_gen.generation.lowering import lower
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.project import ProjectFacts
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.settings.generate import GenerateSettings
from dbt_contracts_gen.system.files import Folder
from dbt_contracts_gen.yamlio.dumping import yaml_document
from dbt_contracts_gen.yamlio.loading import load_yaml
from tests.support.projects import (
    CORPUS,
    SAMPLE,
    copy_sample,
    dcg,
    needs_shared,
    snapshot,
    write_files,
)

AWKWARD = Path(__file__).with_name("awkward.yaml")
OURS = [AWKWARD, *sorted(SAMPLE.glob("contracts/*.yaml"))]
PUBLIC_DCS, PUBLIC_ODCS = (sorted(CORPUS.glob(f"{name}/*.yaml")) for name in ("dcs", "odcs"))


def read(path):
    return read_contract(Folder(path.parent), path.name)


def faults(contract):
    """An export carries over the keys that we do not read, and they stay unread."""
    return [found for found in schema_findings(contract) if found.rule != "key-unread"]


def converted(root, path, standard):
    result = dcg(root, "export", path, "--format", standard, "--out", f"{standard}.yaml")
    return root / f"{standard}.yaml", result.stderr


def dbt_entries(contract, adapter):
    try:
        lowered = lower([contract], ProjectFacts(), Target(adapter), GenerateSettings())
    except DcgError as error:
        return error.cause
    return json.dumps([[model.entry for model in lowered.models], lowered.groups, lowered.fixtures])


def assert_lossless(root, path, standard):
    copy, _ = converted(root, path, standard)
    before, after = read(path), read(copy)
    assert faults(after) == []
    assert json.loads(dcg(root, "diff", path, copy, "--format=json").stdout)["findings"] == []
    for adapter in ("duckdb", "postgres", "snowflake", "bigquery", "databricks"):
        assert dbt_entries(after, adapter) == dbt_entries(before, adapter)
    return before, after


@pytest.mark.parametrize("standard", ["odcs", "dcs"])
@pytest.mark.parametrize("path", OURS, ids=lambda path: path.name)
def test_our_contracts_convert_without_loss(tmp_path, path, standard):
    assert_lossless(tmp_path, path, standard)


@needs_shared
@pytest.mark.parametrize("path", PUBLIC_DCS, ids=lambda path: path.name)
def test_public_dcs_contracts_become_the_same_model_in_odcs(tmp_path, path):
    before, after = assert_lossless(tmp_path, path, "odcs")
    assert replace(after, file=before.file, standard=before.standard) == before
    document = yaml.safe_load((tmp_path / "odcs.yaml").read_text("utf-8"))
    (official,) = CORPUS.glob(f"schemas/odcs-{document['apiVersion'][1:]}*")
    jsonschema_rs.validate(json.loads(official.read_text("utf-8")), document)


@needs_shared
@pytest.mark.parametrize("path", PUBLIC_ODCS, ids=lambda path: path.name)
def test_public_odcs_contracts_become_valid_dcs_and_any_loss_is_told(tmp_path, path):
    copy, notes = converted(tmp_path, path, "dcs")
    assert faults(read(copy)) == []
    report = json.loads(dcg(tmp_path, "diff", path, copy, "--format=json", expect=None).stdout)
    assert report["findings"] == [] or "left out" in notes


def test_what_has_no_equivalent_is_kept_and_listed(tmp_path):
    copy, notes = converted(tmp_path, AWKWARD, "odcs")
    text = copy.read_text("utf-8")
    for kept in ("'#parcels'", "0 0 * * 0", "Depot code", "[AMS]", "completeness", "P3M", "0.10"):
        assert kept in text
    assert notes.splitlines() == [
        "note: server stream: no equivalent for `topic`; kept in `customProperties`",
        "note: server frames: no equivalent for `customType`; kept in `customProperties`",
        "note: urn:shop:parcels: no equivalent for `slack`, `servicelevels`;"
        " kept in `customProperties`",
    ]


def test_converting_the_sample_in_place_leaves_its_dbt_files_current(tmp_path):
    copy_sample(tmp_path)
    dcg(tmp_path, "generate")
    for path in tmp_path.glob("contracts/*.yaml"):
        before = snapshot(tmp_path)
        dcg(tmp_path, "export", path, "--format=odcs", "--out", path, "--dry-run")
        assert snapshot(tmp_path) == before
        dcg(tmp_path, "export", path, "--format=odcs", "--out", path)
        assert "kind: DataContract" in path.read_text("utf-8")
    dcg(tmp_path, "generate", "--check")


def test_a_definition_in_another_file_is_written_in(tmp_path):
    files = {
        "shared.yaml": "id: {type: text, title: Order number, required: true}",
        "a.yaml": """
            dataContractSpecification: 1.2.1
            id: a
            info: {title: A, version: 1.0.0}
            models: {a: {fields: {id: {$ref: 'shared.yaml#/id'}}}}
            """,
    }
    assert_lossless(write_files(tmp_path, files), tmp_path / "a.yaml", "odcs")
    assert "businessName: Order number" in (tmp_path / "odcs.yaml").read_text("utf-8")


@given(st.text() | st.sampled_from(["no", "1e3", "007", "~", "2030-01-01", "1_000", "a\n", "<<"]))
def test_any_text_reads_back_the_same_in_both_yaml_versions(text):
    data = {"value": text, "values": [text], text: 1}
    assert yaml.safe_load(yaml_document(data)) == load_yaml(yaml_document(data), "file") == data
