"""The sample project, as a user meets it."""

from tests.support.projects import SAMPLE, artifact, copy_sample, dbt, dcg, query, snapshot

CLAIMS = "select * from fct_claims_v2 order by claim_id"


def test_the_committed_files_are_current():
    dcg(SAMPLE, "generate", "--check")


def test_it_builds_twice_and_a_null_claim_id_is_never_published(tmp_path):
    root = copy_sample(tmp_path)
    before = snapshot(root)
    dcg(root, "generate")
    assert snapshot(root) == before

    for _ in range(2):
        log = dbt(root, "build", "--warn-error").stdout
        assert "deprecat" not in log.lower()
    nodes = artifact(root, "manifest")["nodes"]
    old, new = (nodes[f"model.health_insurer.fct_claims.v{v}"] for v in (1, 2))
    assert (old["alias"], old["columns"]["paid_amount"]["data_type"]) == ("fct_claims", "double")
    assert old["deprecation_date"].startswith("2030-06-30")
    assert new["columns"]["paid_amount_cents"]["data_type"] == "bigint"
    assert new["columns"]["member_id"]["config"]["meta"]["pii"] is True
    assert (new["access"], new["group"]) == ("public", "claims_analytics")

    published = query(root, CLAIMS)
    seed = root / "seeds/raw_claims.csv"
    seed.write_text(seed.read_text().replace("CLM-100007", ""))
    log = dbt(root, "build", "--select", "+fct_claims", expect=1).stdout
    assert "Audit failed: fct_claims_v2_claim_id_not_null (1)" in log
    assert len(published) == 40
    assert query(root, CLAIMS) == published
