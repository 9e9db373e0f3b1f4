import json
import subprocess

from tests.support.projects import REPOSITORY, artifact, dcg
from tests.support.servers import serving


def test_datahub_reads_owner_tags_and_deprecation_with_no_mapping(sample, tmp_path):
    manifest = str(sample / "target/manifest.json")
    recipe = {
        "source": {
            "type": "dbt",
            "config": {
                "manifest_path": manifest,
                "target_platform": "duckdb",
                "write_semantics": "OVERRIDE",
            },
        },
        "sink": {"type": "file", "config": {"filename": str(tmp_path / "out.json")}},
    }
    code = (
        "import json, sys; from datahub.ingestion.run.pipeline import Pipeline;"
        " pipeline = Pipeline.create(json.loads(sys.argv[1])); pipeline.run();"
        " pipeline.raise_from_status()"
    )
    command = [REPOSITORY / ".suites/datahub/bin/python", "-c", code, json.dumps(recipe)]
    environment = {"HOME": str(tmp_path), "DATAHUB_TELEMETRY_ENABLED": "false"}
    subprocess.run(command, env=environment, check=True)

    def aspects_of(table):
        found = {}
        for event in json.loads((tmp_path / "out.json").read_text("utf-8")):
            snapshot = next(iter(event.get("proposedSnapshot", {"": {}}).values()))
            urn = snapshot.get("urn") or event["entityUrn"]
            if urn.endswith(f"dbt,warehouse.main.{table},PROD)") and "dataset" in urn:
                for aspect in snapshot.get("aspects") or [{event["aspectName"]: event["aspect"]}]:
                    for name, value in aspect.items():
                        found[name.rpartition(".")[2].lower()] = value.get("json", value)
        return found

    def tags(holder):
        return {tag["tag"].removeprefix("urn:li:tag:") for tag in holder["tags"]}

    old, new = aspects_of("fct_claims"), aspects_of("fct_claims_v2")
    assert [o["owner"] for o in old["ownership"]["owners"]] == ["urn:li:corpGroup:Claims-Analytics"]
    assert tags(old["globaltags"]) >= {"deprecated", "pii", "data-contract"}
    assert "deprecated" not in tags(new["globaltags"])
    properties = old["datasetproperties"]["customProperties"]
    assert properties["deprecation_date"] == "2030-06-30"
    assert (properties["sla_freshness"], properties["contract_version"]) == ("6h", "1.4.0")
    fields = {field["fieldPath"]: field for field in old["schemametadata"]["fields"]}
    assert tags(fields["member_id"]["globalTags"]) >= {"dbt:pii", "dbt:restricted"}


def test_the_manifest_holds_the_keys_that_openmetadata_reads(sample):
    (node,) = (
        n for k, n in artifact(sample, "manifest")["nodes"].items() if k.endswith("claims.v1")
    )
    keys = node["meta"]["openmetadata"]
    assert keys["owner"] == "Claims Analytics"
    assert keys["customProperties"]["deprecationDate"] == "2030-06-30"
    assert node["columns"]["member_id"]["meta"]["openmetadata"] == {"tags": ["PII.Sensitive"]}


def test_openlineage_events_arrive_and_are_what_its_client_would_send(sample, monkeypatch):
    from openlineage.client import event_v2, facet_v2
    from openlineage.client.serde import Serde

    received = []
    with serving(lambda *request: received.append(request) or (201, {})) as url:
        monkeypatch.setenv("OPENLINEAGE_URL", url)
        monkeypatch.setenv("OPENLINEAGE_API_KEY", "key")
        options = "--format=openlineage", "--namespace=duckdb://warehouse", "--send"
        dcg(sample, "export", "contracts/claims_v2.yaml", *options)
    ((_, path, headers, body),) = received
    assert (path, headers["Authorization"]) == ("/api/v1/lineage", "Bearer key")

    event = json.loads(body)
    (dataset,) = event["inputs"]
    assert dataset["name"] == "warehouse.main.fct_claims_v2"
    schema, ownership = facet_v2.schema_dataset, facet_v2.ownership_dataset
    quality, producer = facet_v2.data_quality_assertions_dataset, event["producer"]
    facets, results = dataset["facets"], dataset["inputFacets"]["dataQualityAssertions"]
    assert any(one.get("column") == "claim_id" and one["success"] for one in results["assertions"])
    rebuilt = event_v2.InputDataset(
        dataset["namespace"],
        dataset["name"],
        facets={
            "schema": schema.SchemaDatasetFacet(
                [
                    schema.SchemaDatasetFacetFields(**f, fields=None)
                    for f in facets["schema"]["fields"]
                ],
                producer=producer,
            ),
            "ownership": ownership.OwnershipDatasetFacet(
                [ownership.Owner("team:Claims Analytics", "MAINTAINER")], producer=producer
            ),
            "documentation": facet_v2.documentation_dataset.DocumentationDatasetFacet(
                "One row for each adjudicated claim.", producer=producer
            ),
        },
        inputFacets={
            "dataQualityAssertions": quality.DataQualityAssertionsDatasetFacet(
                [quality.Assertion(**one, params=None) for one in results["assertions"]],
                producer=producer,
            )
        },
    )
    theirs = event_v2.RunEvent(
        eventType=event_v2.RunState.COMPLETE,
        eventTime=event["eventTime"],
        producer=producer,
        run=event_v2.Run(**event["run"], facets=None),
        job=event_v2.Job(**event["job"], facets=None),
        inputs=[rebuilt],
    )
    assert json.loads(Serde.to_json(theirs)) == event
