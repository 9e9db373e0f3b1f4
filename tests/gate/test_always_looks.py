"""Ways in which the gate could pass without having compared anything."""

import shutil

import pytest

from tests.gate import manifests as m
from tests.gate.contracts import FILE, contract, on_a_branch
from tests.gate.dbt_projects import checked, rules_in
from tests.support.projects import EMPTY_PROJECT, commit_all, dcg, git, write_files

ONLY = "--contracts-only", "--today=2030-01-01"
BREAK = {FILE: contract(amount=None)}


def main_moves_on(root, files):
    commit_all(root)
    git(root, "checkout", "--quiet", "main")
    commit_all(write_files(root, files))
    git(root, "checkout", "--quiet", "change")


def dated(day):
    return contract(model={"config": {"dbt": {"deprecation_date": day}}})


@pytest.mark.parametrize("version", ["1.2.0", "1.3.0"], ids=["merges", "conflicts"])
def test_a_draft_that_main_has_released_since_is_no_longer_free(tmp_path, version):
    root = on_a_branch(tmp_path, {FILE: contract(info={"status": "draft"})})
    write_files(root, {FILE: contract(info={"status": "draft", "version": version}, amount=None)})
    checked(root, *ONLY, expect=0)
    main_moves_on(root, {FILE: contract()})
    report = checked(root, *ONLY, expect=1)
    assert "column-removed" in rules_in(report, "error")
    assert ("conflict" in " ".join(report["notes"])) == (version == "1.3.0")


def test_a_date_that_main_has_put_off_since_counts(tmp_path):
    root = on_a_branch(tmp_path, {FILE: dated("2029-01-01")})
    (root / FILE).unlink()
    checked(root, *ONLY, expect=0)
    main_moves_on(root, {FILE: dated("2031-01-01")})
    assert rules_in(checked(root, *ONLY, expect=1)) == ["model-removed"]


def test_a_contract_that_main_has_added_since_guards_its_model(tmp_path):
    code = "select 1 as id, null as placed_at, 1 as amount"
    commit_all(write_files(tmp_path, EMPTY_PROJECT | {"models/orders.sql": code}))
    git(tmp_path, "checkout", "--quiet", "-b", "change")
    write_files(tmp_path, {"models/orders.sql": code.replace("amount", "total")})
    main_moves_on(tmp_path, {FILE: contract()})
    assert "query-breaks-contract" in rules_in(checked(tmp_path, expect=1))


def test_a_branch_is_not_compared_with_itself(tmp_path):
    root = on_a_branch(tmp_path / "origin")
    commit_all(write_files(root, BREAK))
    assert "under review" in dcg(root, "check", *ONLY, "--base=change", expect=2).stderr
    git(tmp_path, "clone", "--quiet", "origin", "clone")
    checked(tmp_path / "clone", *ONLY, expect=1)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"dcg.yml": "contracts: [contracts, contrats]"}, "there is no contrats"),
        ({"dcg.yml": "contracts: [contracts, ../elsewhere]"}, "outside the repository"),
        ({"contracts/copy.yaml": contract()}, "both have the id orders"),
        ({"contracts/copy.yaml": contract(id="other")}, "both describe orders.v1"),
    ],
)
def test_contracts_that_cannot_be_compared_are_refused(tmp_path, files, words):
    root = write_files(on_a_branch(tmp_path / "repository"), files)
    assert words in dcg(root, "check", *ONLY, expect=2).stderr


def test_a_linked_folder_that_is_pointed_elsewhere(tmp_path):
    write_files(tmp_path, {"one/orders.yaml": contract(), "two/orders.yaml": BREAK[FILE]})
    (tmp_path / "contracts").symlink_to("one")
    commit_all(tmp_path)
    (tmp_path / "contracts").unlink()
    (tmp_path / "contracts").symlink_to("two")
    assert "column-removed" in rules_in(checked(tmp_path, *ONLY, expect=1))


def test_two_manifests_are_judged_by_the_main_branch_s_settings(tmp_path):
    root = write_files(on_a_branch(tmp_path), {"dcg.yml": "check: {warn_only: true}"})
    given = m.written(root, m.manifest(m.model()), m.manifest())
    checked(root, *given, expect=1)
    shutil.rmtree(root / ".git")
    checked(root, *given, expect=0)


def keys(**given):
    return {FILE: contract(model={"config": {"dbt": given}})}


def check(text):
    return {"dcg.yml": f"check: {{{text}}}"}


BETA = check("overrides: [{tags: [beta], severity: {'*': warning}}]")
READER = (
    "name: bi\nteam: BI\ncontact: bi@example.com\nreads: [{model: orders, columns: [id, amount]}]\n"
)
LOWERED = {
    "warn only": ({}, check("warn_only: true")),
    "a milder rule": ({}, check("severity: {column-removed: warning}")),
    "a stricter rule dropped": (check("severity: {owner-changed: error}"), check("")),
    "an override": ({}, BETA),
    "less notice": (check("min_notice_days: 30"), check("min_notice_days: 7")),
    "longer waivers": (check("max_waiver_days: 30"), check("")),
    "fewer models": ({}, check("guard: published")),
    "no sign-off": ({"dcg.yml": "policy: {sign_off: [break]}"}, check("")),
    "a tag": (BETA, {FILE: contract(model={"tags": ["beta"]})}),
    "no audit": (keys(audit=True), keys()),
    "readers only": (keys(protect="both"), keys()),
    "nobody reads it": (keys(), keys(consumers=[])),
    "a column unlisted": (
        {"consumers/bi.yml": READER},
        {"consumers/bi.yml": READER.replace(", amount", "")},
    ),
}


@pytest.mark.parametrize("name", LOWERED)
def test_a_lowered_guard_is_reported_and_a_raised_one_is_not(tmp_path, name):
    strict, mild = LOWERED[name]
    root = write_files(on_a_branch(tmp_path, strict), mild)
    assert rules_in(checked(root, *ONLY, expect=0), "warning") == ["guard-lowered"]
    commit_all(root)
    git(root, "branch", "--force", "main")
    git(root, "revert", "--no-commit", "HEAD")
    assert "guard-lowered" not in rules_in(checked(root, *ONLY))


def test_a_waiver_may_not_outlast_the_setting(tmp_path):
    root = write_files(on_a_branch(tmp_path, check("max_waiver_days: 10")), BREAK)
    waive = "waive", "column-removed", "--reason=Unread", *ONLY
    assert "10 days" in dcg(root, *waive, "--expires=2030-02-01", expect=2).stderr
    dcg(root, *waive)
    checked(root, *ONLY, expect=0)
    (file,) = root.glob(".dcg/waivers/*")
    file.write_text(file.read_text().replace("2030-01-11", "2030-01-12"))
    assert "waiver-too-long" in rules_in(checked(root, *ONLY, expect=1))
