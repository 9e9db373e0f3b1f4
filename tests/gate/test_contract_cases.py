"""Every case in contract_cases.yaml, and the public pairs."""

import json

import pytest

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import all_rules
from tests.gate.contracts import CASES, FILE, contract, on_a_branch
from tests.gate.dbt_projects import checked, rules_in
from tests.support.projects import CORPUS, commit_all, dcg, git, needs_shared, write_files

BLOCKED_PAIRS = {
    "dcs-definitions-v2-v3",
    "dcs-fields-array-v1-v2",
    "dcs-fields-v2-v3",
    "dcs-quality-v2-v3",
}
EXCUSED_PAIRS = {"odcs-changelog-integration", "odcs-changelog-unit"}


def contracts_only(root, *arguments, expect=None):
    return checked(root, "--contracts-only", "--today=2030-01-01", *arguments, expect=expect)


def diffed(root, *arguments, expect):
    return json.loads(dcg(root, "diff", "--format=json", *arguments, expect=expect).stdout)


@pytest.mark.parametrize("name", CASES)
def test_fires_exactly_the_expected_rules(tmp_path, name):
    case = CASES[name]
    on_a_branch(tmp_path, {FILE: contract(**case.get("base", {}))})
    write_files(tmp_path, {FILE: contract(**case.get("head", {}))})
    report = contracts_only(tmp_path)
    fires = case.get("fires", [])
    assert rules_in(report) == sorted(fires), report
    usual = any(all_rules()[rule].severity is Severity.ERROR for rule in fires)
    assert report["verdict"] == case.get("verdict", "block" if usual else "pass")


def test_moving_a_contract_is_no_change(tmp_path):
    on_a_branch(tmp_path)
    (tmp_path / "contracts/sales").mkdir()
    git(tmp_path, "mv", FILE, "contracts/sales/v1.yml")
    assert contracts_only(tmp_path)["findings"] == []


def test_rewriting_dcs_as_odcs_is_no_change(tmp_path):
    on_a_branch(tmp_path)
    odcs = dcg(tmp_path, "export", FILE, "--format=odcs").stdout
    (tmp_path / FILE).unlink()
    write_files(tmp_path, {"contracts/orders.odcs.yaml": odcs})
    assert contracts_only(tmp_path)["findings"] == []


def test_new_major_beside_the_old_passes(tmp_path):
    on_a_branch(tmp_path)
    write_files(
        tmp_path,
        {"contracts/v1.yaml": contract(), FILE: contract(amount=None, info={"version": "2.0.0"})},
    )
    assert rules_in(contracts_only(tmp_path, expect=0)) == ["model-added"]


def test_deleting_the_contract_or_pointing_elsewhere_blocks(tmp_path):
    on_a_branch(tmp_path)
    git(tmp_path, "rm", "--quiet", FILE)
    write_files(tmp_path, {"dcg.yml": "contracts: nowhere"})
    assert rules_in(contracts_only(tmp_path, expect=1)) == ["model-removed"]


def test_break_in_a_shared_definition_blocks(tmp_path):
    shared = contract(amount={"type": None, "$ref": "../shared/money.yaml#/cents"})
    on_a_branch(tmp_path, {FILE: shared, "shared/money.yaml": "cents: {type: bigint}"})
    write_files(tmp_path, {"shared/money.yaml": "cents: {type: text}"})
    assert "column-retyped" in rules_in(contracts_only(tmp_path, expect=1))


def test_repairing_an_unreadable_base_needs_a_waiver(tmp_path):
    on_a_branch(tmp_path, {FILE: contract() + "models: ["})
    write_files(tmp_path, {FILE: contract()})
    assert rules_in(contracts_only(tmp_path), "error") == ["base-contract-unreadable"]
    dcg(
        tmp_path,
        "waive",
        "base-contract-unreadable",
        "--reason=Same",
        "--contracts-only",
        "--today=2030-01-01",
    )
    contracts_only(tmp_path, expect=0)


@pytest.mark.parametrize(("version", "exit_code"), [("1.3.0", 1), ("2.0.0", 0), ("next", 1)])
def test_in_diff_only_a_major_bump_excuses_a_break(tmp_path, version, exit_code):
    files = {"old.yaml": contract(), "new.yaml": contract(amount=None, info={"version": version})}
    write_files(tmp_path, files)
    (tmp_path / "elsewhere").mkdir()
    report = diffed(tmp_path / "elsewhere", "../old.yaml", "../new.yaml", expect=exit_code)
    (removed,) = (f for f in report["findings"] if f["rule"] == "column-removed")
    assert (report["bump"], removed["column"]) == ("major", "amount")
    assert files["new.yaml"].splitlines()[removed["line"] - 1] == "  orders:"


def test_against_last_finds_a_break_that_slipped_in_earlier(tmp_path):
    commit_all(write_files(tmp_path, {FILE: contract()}))
    for version in ("1.3.0", "1.4.0"):
        commit_all(write_files(tmp_path, {FILE: contract(amount=None, info={"version": version})}))
    diffed(tmp_path, FILE, "--against-last=1", expect=0)
    (finding,) = diffed(tmp_path, FILE, "--against-last=2", expect=1)["findings"]
    assert (finding["column"], finding["details"][0]["text"]) == ("amount", "version 1.2.0")


def test_changelog_follows_a_contract_through_moves_and_broken_commits(tmp_path):
    commit_all(write_files(tmp_path, {FILE: contract()}))
    commit_all(write_files(tmp_path, {FILE: "models: ["}))
    commit_all(
        write_files(tmp_path, {FILE: contract(amount={"minimum": 0}, info={"version": "1.3.0"})})
    )
    git(tmp_path, "mv", FILE, "contracts/v1.yaml")
    commit_all(tmp_path)
    commit_all(write_files(tmp_path, {FILE: contract(amount=None, info={"version": "2.0.0"})}))
    git(tmp_path, "rm", "--quiet", "contracts/v1.yaml")
    commit_all(tmp_path)
    entries = json.loads(dcg(tmp_path, "changelog", "orders", "--format=json").stdout)["entries"]
    assert [(e["version"], e["event"], e["bump"]) for e in entries] == [
        ("1.3.0", "removed", "none"),
        ("2.0.0", "added", "major"),
        ("1.3.0", "changed", "minor"),
        ("1.2.0", "added", "none"),
    ]
    assert "- **Breaking:** orders.v2.amount was removed" in dcg(tmp_path, "changelog").stdout
    assert "  breaking: orders.v2.amount" in dcg(tmp_path, "changelog", "--format=text").stdout
    assert "did you mean `orders`" in dcg(tmp_path, "changelog", "order", expect=2).stderr


@needs_shared
@pytest.mark.parametrize("pair", sorted(CORPUS.glob("pairs/*")), ids=lambda pair: pair.name)
def test_public_pair(pair):
    report = diffed(pair, "before.yaml", "after.yaml", expect=int(pair.name in BLOCKED_PAIRS))
    assert (report["bump"] == "major") == (pair.name in BLOCKED_PAIRS | EXCUSED_PAIRS)
    assert diffed(pair, "after.yaml", "after.yaml", expect=0)["findings"] == []


@pytest.mark.parametrize(
    ("head", "words"),
    [
        ({"info": {"owner": "Risk"}}, "the owner of contract orders changed from Sales to Risk"),
        ({"info": {"owner": None}}, "changed from Sales to none"),
        (
            {"model": {"config": {"dbt": {"deprecation_date": "2030-01-02"}}}},
            "set the date to 2030-04-01 or",
        ),
        (
            {"model": {"config": {"dbt": {"deprecation_date": "2030-05-01"}}}},
            "instead of 2031-01-01",
        ),
        ({"amount": {"minimum": 0}}, "needs a minor bump, but stays at 1.2.0"),
        ({"amount": {"minimum": 0}, "info": {"version": "1.2.1"}}, "set the version to 1.3.0"),
    ],
)
def test_a_finding_gives_the_values_and_the_next_step(tmp_path, head, words):
    dated = contract(model={"config": {"dbt": {"deprecation_date": "2031-01-01"}}})
    write_files(tmp_path, {"old.yaml": dated, "new.yaml": contract(**head)})
    assert (
        words
        in dcg(tmp_path, "diff", "old.yaml", "new.yaml", "--today=2030-01-01", expect=None).stdout
    )


def test_a_model_s_service_level_is_its_own_finding_unless_the_model_is_gone(tmp_path):
    def side(model, hours):
        level = {"property": "retention", "value": hours, "unit": "h", "element": f"{model}.at"}
        table = {"name": model, "properties": [{"name": "at", "logicalType": "date"}]}
        header = {"kind": "DataContract", "apiVersion": "v3.1.0", "id": "a", "version": "next"}
        return json.dumps(header | {"schema": [table], "slaProperties": [level]})

    write_files(
        tmp_path, {"a.json": side("a", 9), "less.json": side("a", 8), "b.json": side("b", 9)}
    )
    for new, rule in (("less.json", "service-level-weakened"), ("b.json", "model-removed")):
        assert rules_in(diffed(tmp_path, "a.json", new, expect=1), "error") == [rule]
