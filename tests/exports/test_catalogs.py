import json

import yaml

from tests.support.projects import copy_sample, dcg, write_files
from tests.support.servers import serving


def claims_v1(root):
    model = yaml.safe_load((root / "models/marts/fct_claims.yml").read_text("utf-8"))["models"][0]
    return model["versions"][0]


def test_catalog_keys_come_and_go_with_the_setting(tmp_path):
    write_files(copy_sample(tmp_path), {"dcg.yml": "generate: {catalogs: [datahub, openmetadata]}"})
    dcg(tmp_path, "generate")
    meta = claims_v1(tmp_path)["config"]["meta"]
    assert meta["datahub"]["tags"] == ["data-contract", "pii", "deprecated"]
    assert meta["openmetadata"]["customProperties"]["slaFreshness"] == "6h"
    dcg(write_files(tmp_path, {"dcg.yml": "generate: {catalogs: []}"}), "generate")
    assert not {"datahub", "openmetadata", "sla_freshness"} & set(
        claims_v1(tmp_path)["config"]["meta"]
    )


def test_an_event_with_no_results_asserts_nothing_and_a_refusal_is_an_error(tmp_path, monkeypatch):
    command = "export", "contracts/orders.yaml", "--format=openlineage", "--namespace=duckdb://a"
    result = dcg(copy_sample(tmp_path), *command)
    (dataset,) = json.loads(result.stdout)["inputs"]
    assert dataset["facets"]["schema"]["fields"][0]["name"] == "order_id"
    assert "inputFacets" not in dataset
    assert "no test results" in result.stderr
    with serving(lambda *request: (403, {})) as url:
        monkeypatch.setenv("OPENLINEAGE_URL", url)
        assert "answered 403" in dcg(tmp_path, *command, "--send", expect=2).stderr
