import pytest

from tests.impact.projects import FILES, approve, checked, edit, on_branch, report, rules
from tests.support.projects import artifact, dbt, dcg, make_project, write_files

FINANCE, ML = "consumers/finance.yml", "consumers/ml.yml"
UNMET = "consumer-need-unmet"


def messages(document, rule):
    return [finding["message"] for finding in document["findings"] if finding["rule"] == rule]


def test_needs_that_are_met_are_silent(tmp_path):
    assert report(make_project(tmp_path, FILES), "lint", expect=0)["findings"] == []


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        (FINANCE, "24h", "hourly", "at most 1 hour old, and claims.v1 promises 6 hours"),
        (FINANCE, "[paid, denied]", "[paid]", "also has denied"),
        (FINANCE, "{status:", "{note:", "promises nothing"),
        (ML, "{code: 1}", "{note: 5}", "note null in at most 5% of rows"),
    ],
)
def test_a_need_beyond_the_promise_is_shown_and_does_not_block(tmp_path, file, old, new, words):
    edit(on_branch(tmp_path), old, new, file)
    for document in (report(tmp_path, "lint", expect=0), checked(tmp_path, 0)):
        (message,) = messages(document, UNMET)
        assert words in message


def test_a_table_that_is_loaded_daily_does_not_meet_an_hourly_need(tmp_path):
    root = make_project(tmp_path, FILES)
    edit(
        root,
        "freshness: {threshold: 6h, timestampField: claims.loaded_at}",
        "frequency: {interval: daily}",
    )
    assert messages(report(root, "lint"), UNMET) == []
    edit(root, "24h", "1h", FINANCE)
    assert "promises 1 day" in messages(report(root, "lint"), UNMET)[0]


def test_a_new_value_blocks_for_a_closed_set_until_that_consumer_approves(tmp_path):
    edit(on_branch(tmp_path), "[paid, denied]", "[paid, denied, appealed]")
    edit(tmp_path, "[paid, denied]", "[paid, denied, appealed]", FINANCE)
    assert rules(checked(tmp_path, 1)) == {UNMET}
    approve(tmp_path, "ml", expect=2)
    approve(tmp_path, "finance")
    checked(tmp_path, 0)
    edit(tmp_path, "appealed", "appealed, void")
    checked(tmp_path, 1)


@pytest.mark.parametrize(("threshold", "blocks"), [("3h", False), ("12h", True)])
def test_a_gap_may_narrow_and_not_widen(tmp_path, threshold, blocks):
    edit(on_branch(tmp_path, {FINANCE: FILES[FINANCE].replace("24h", "1h")}), "6h", threshold)
    assert (UNMET in rules(checked(tmp_path, int(blocks)))) is blocks


@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        ("amount]", "amuont]", "`amount`"),
        ("version: 1", "version: 3", "there are: 1"),
        ("model: claims", "model: claim", "`claims`"),
    ],
)
def test_a_read_of_what_does_not_exist_is_reported(tmp_path, old, new, hint):
    edit(make_project(tmp_path, FILES), old, new, FINANCE)
    (finding,) = report(tmp_path, "lint")["findings"]
    assert (finding["rule"], finding["file"]) == ("consumer-read-unknown", FINANCE)
    assert hint in finding["help"]


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("columns:", "colums:", "finance.yml:6:5: error: unknown key `colums`"),
        ("24h", "soon", "finance.yml:8:7: error: `soon` is not a length of time"),
        ("team: Finance\n", "", "team"),
        ("team:", "format: 2\nteam:", "format: 2"),
        ("team:", "name: ML\nteam:", "also declared"),
        ("team:", "name: ../x\nteam:", "cannot name"),
        ("team:", 'approvers: ["@a\\n* @b"]\nteam:', "CODEOWNERS cannot name"),
        ("model: claims", "model: claims') }}", "not the name of a dbt model"),
        ("freshness: 24h", "max_null_percent: {id: 101}", "no percentage"),
    ],
)
def test_a_faulty_consumer_file_stops_lint_and_check(tmp_path, old, new, error):
    edit(on_branch(tmp_path), old, new, FINANCE)
    assert error in dcg(tmp_path, "lint", expect=2).output
    assert error in dcg(tmp_path, "check", "--contracts-only", expect=2).output


def test_consumers_outside_the_repository_are_refused(tmp_path):
    root = on_branch(tmp_path / "repo", {"dcg.yml": "impact: {consumers: ../theirs}"})
    assert "outside the repository" in dcg(root, "lint", expect=2).output


def test_dbt_reads_each_consumer_as_an_exposure(tmp_path):
    words = "Uses {{ env_var('HOME') }} and {% x %}"
    root = make_project(tmp_path, FILES)
    edit(root, "team:", f'description: "{words}"\ntype: ml\nteam:', ML)
    write_files(root, {"consumers/late.yml": "{team: T, contact: c, reads: [{model: gone}]}"})
    dcg(root, "generate")
    dcg(root, "generate", "--check")
    dbt(root, "parse")
    exposures = {e["name"]: e for e in artifact(root, "manifest")["exposures"].values()}
    assert (exposures["ml"]["description"], exposures["ml"]["type"]) == (words, "ml")
    assert exposures["finance"]["depends_on"]["nodes"] == ["model.shop.claims.v1"]
    assert exposures["finance"]["owner"] == {"name": "Finance", "email": "finance@example.com"}
    # The manifest alone is enough to tell the two apart.
    (root / FINANCE).unlink()
    (root / ML).unlink()
    (found,) = report(root, "impact", "claims.code", "--manifest", "target")["impacts"]
    assert [(r["name"], r["effect"]) for r in found["readers"]] == [("ml", "affected")]
