import json

import jsonschema_rs
import pytest
import yaml

from scripts.references import references
from tests.support.projects import REPOSITORY, SAMPLE, dcg


def test_the_generated_references_are_current():
    stale = [path.name for path, text in references().items() if path.read_text("utf-8") != text]
    assert stale == [], "run `make references`"


def validator(kind):
    return jsonschema_rs.validator_for(json.loads(dcg(REPOSITORY, "schema", kind).stdout))


def test_the_settings_schema_accepts_settings_and_refuses_a_typo():
    settings = validator("settings")
    assert settings.is_valid({"adapter": "duckdb", "generate": {"default_decimal": [20, 4]}})
    assert not settings.is_valid({"generate": {"foldr": "x"}})


@pytest.mark.parametrize(
    ("kind", "file", "extra"),
    [
        ("dcs", "claims_v2.yaml", "config: {dbt: {%s: public}}"),
        ("odcs", "members.odcs.yaml", "customProperties: [{property: dbt, value: {%s: public}}]"),
    ],
)
def test_a_contract_schema_knows_our_keys(kind, file, extra):
    text = (SAMPLE / "contracts" / file).read_text() + extra
    head, _, tail = text.rpartition("%s")
    assert validator(kind).is_valid(yaml.safe_load(f"{head}access{tail}"))
    assert not validator(kind).is_valid(yaml.safe_load(f"{head}acess{tail}"))
