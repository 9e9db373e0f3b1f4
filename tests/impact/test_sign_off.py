import shutil

import pytest

from tests.impact.projects import (
    DROP_CODE,
    approve,
    checked,
    edit,
    on_branch,
    rules,
    waiting,
)
from tests.support.projects import commit_all, dcg, git, snapshot, write_files

SIGN_OFF = {"dcg.yml": "policy:\n  sign_off: [break]\n", "CODEOWNERS": "* @example/data\n"}


@pytest.fixture
def broken(tmp_path):
    edit(on_branch(tmp_path, SIGN_OFF), *DROP_CODE)
    return tmp_path


def test_every_affected_consumer_must_approve(tmp_path):
    edit(on_branch(tmp_path, SIGN_OFF), "id: {type: text", "id: {type: integer")
    assert waiting(checked(tmp_path, 1)) == ["finance", "ml"]
    approve(tmp_path, "ml")
    text = dcg(tmp_path, "check", "--contracts-only", expect=1).output
    assert "Sign-off: finance has not approved; ml has approved." in text
    approve(tmp_path, "finance")
    assert "column-retyped" in rules(checked(tmp_path, 0), "warning")
    edit(tmp_path, "id: {type: integer", "id: {type: date")
    assert waiting(checked(tmp_path, 1)) == ["finance", "ml"]


def test_deleting_the_consumer_does_not_clear_the_way(broken):
    (broken / "consumers/ml.yml").unlink()
    assert waiting(checked(broken, 1)) == ["ml"]


@pytest.mark.parametrize(
    "settings", ["", "impact: {consumers: elsewhere}", "check: {warn_only: true}"]
)
def test_loosening_the_policy_does_not_clear_the_way(broken, settings):
    (broken / "dcg.yml").write_text(settings)
    assert "sign-off-missing" in rules(checked(broken, 1))


@pytest.mark.parametrize("file", ["CODEOWNERS", ".github/CODEOWNERS"])
def test_an_approval_beside_an_edit_of_codeowners_does_not_count(broken, file):
    approve(broken, "ml")
    checked(broken, 0)
    write_files(broken, {file: "* @example/author\n"})
    assert "CODEOWNERS" in dcg(broken, "check", "--contracts-only", expect=1).output


def test_codeowners_is_found_above_a_project_in_a_subfolder(tmp_path):
    root = on_branch(tmp_path / "analytics", {"dcg.yml": SIGN_OFF["dcg.yml"]})
    shutil.rmtree(root / ".git")
    commit_all(tmp_path)
    edit(root, *DROP_CODE)
    approve(root, "ml")
    checked(root, 0)
    dcg(root, "codeowners", "--write")
    assert "/analytics/.dcg/approvals/ml @example/ml" in (tmp_path / "CODEOWNERS").read_text()
    checked(root, 1)


def test_a_waiver_does_not_stand_in_for_an_approval(broken):
    for finding in checked(broken, 1)["findings"]:
        waiver = f"format: 1\nfingerprint: '{finding['fingerprint']}'\nrule: {finding['rule']}\n"
        text = f"{waiver}reason: Hurry\nauthor: Claims\nexpires: 2999-01-01\n"
        write_files(broken, {f".dcg/waivers/{finding['rule']}.yml": text})
    assert rules(checked(broken, 1)) == {"sign-off-missing"}


@pytest.mark.parametrize("check", ["{warn_only: true}", "{severity: {'*': 'off'}}"])
def test_a_domain_cannot_switch_off_a_central_sign_off(tmp_path, check):
    files = {"dcg.yml": f"policy: {{extends: c.yml}}\ncheck: {check}", "c.yml": "sign_off: [break]"}
    edit(on_branch(tmp_path, files), *DROP_CODE)
    assert rules(checked(tmp_path, 1)) == {"sign-off-missing"}


def test_an_approval_counts_only_in_its_consumers_own_folder(broken):
    approve(broken, "ml")
    folder = broken / ".dcg/approvals"
    (folder / "ml").rename(folder / "claims")
    assert "counts only in" in dcg(broken, "check", "--contracts-only", expect=2).output
    (folder / "claims").rename(broken / "elsewhere")
    (folder / "ml").symlink_to(broken / "elsewhere")
    assert dcg(broken, "check", "--contracts-only", expect=None).exit_code != 0


def test_a_break_that_hurts_no_consumer_is_not_signed_off_by_default(tmp_path):
    edit(on_branch(tmp_path, SIGN_OFF), "note: {type: text", "note: {type: date")
    assert rules(checked(tmp_path, 1)) == {"column-retyped", "major-bump-missing"}


def test_without_the_policy_a_break_cannot_be_approved(tmp_path):
    edit(on_branch(tmp_path), *DROP_CODE)
    assert "policy.sign_off" in approve(tmp_path, "ml", expect=2).output
    (finding,) = (f for f in checked(tmp_path, 1)["findings"] if f["rule"] == "column-removed")
    affects = "ml (consumer, Machine Learning): reads claims.v1.code"
    assert {"label": "affects", "text": affects} in finding["details"]


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("loosened-sla", "99.5%", "90%"),
        ("loosened-sla", "6h", "12h"),
        ("early-retirement", "P90D", "P1D"),
    ],
)
def test_narrower_kinds_of_sign_off(tmp_path, kind, old, new):
    edit(on_branch(tmp_path, {"dcg.yml": f"policy: {{sign_off: [{kind}]}}"}), old, new)
    assert waiting(checked(tmp_path, 1)) == ["finance", "ml"]
    approve(tmp_path, "finance")
    approve(tmp_path, "ml")
    checked(tmp_path, 0)
    edit(tmp_path, *DROP_CODE)
    assert waiting(checked(tmp_path, 1)) == []


def test_a_declared_reader_keeps_a_break_from_skipping_the_window(tmp_path):
    root = on_branch(tmp_path)
    edit(root, "    fields:", "    config: {dbt: {consumers: []}}\n    fields:")
    commit_all(root)
    edit(root, "1.0.0", "2.0.0")
    edit(root, *DROP_CODE)
    dcg(root, "check", "--contracts-only", "--base", "HEAD", expect=1)
    git(root, "rm", "-r", "--quiet", "consumers")
    git(root, "commit", "--quiet", "--message", "Nobody reads it")
    dcg(root, "check", "--contracts-only", "--base", "HEAD", expect=0)


def test_approve_writes_nothing_on_a_dry_run_or_an_error(broken):
    before = snapshot(broken)
    assert "+consumer: ml" in approve(broken, "ml", "--dry-run").stdout
    assert "edited since" in approve(broken, "ml", "0123456789abcdef", expect=2).output
    approve(broken, "../ml", expect=2)
    approve(broken, "ml", "--reason", " ", expect=2)
    assert snapshot(broken) == before
    approve(broken, "ml")
    assert "already approved" in approve(broken, "ml").output


def test_codeowners_keeps_its_block_current_and_leaves_the_rest(tmp_path):
    settings = {"dcg.yml": 'policy: {approvers: ["@example/data"]}', "CODEOWNERS": b"* @all\r\n"}
    root = on_branch(tmp_path, settings)
    lines = dcg(root, "codeowners").stdout.splitlines()
    assert lines[0] == "/CODEOWNERS @example/data"
    assert lines[-3:] == [
        "/.dcg/approvals/finance finance@example.com",
        "/consumers/ml.yml @example/ml",
        "/.dcg/approvals/ml @example/ml",
    ]
    dcg(root, "codeowners", "--check", expect=1)
    dcg(root, "codeowners", "--write")
    (root / "consumers/finance.yml").unlink()
    dcg(root, "codeowners", "--write")
    dcg(root, "codeowners", "--check")
    text = (root / "CODEOWNERS").read_bytes()
    assert text.startswith(b"* @all\r\n\r\n# BEGIN")
    assert b"finance" not in text


def test_a_block_that_lacks_only_the_waivers_gets_a_warning(tmp_path):
    root = on_branch(tmp_path, {"dcg.yml": 'policy: {approvers: ["@example/data"]}'})
    dcg(root, "codeowners", "--write")
    edit(root, "/.dcg/waivers @example/data\n", "", "CODEOWNERS")
    assert "no line guards the waivers" in dcg(root, "codeowners", "--check").stderr
    edit(root, "/dcg.yml @example/data\n", "", "CODEOWNERS")
    dcg(root, "codeowners", "--check", expect=1)
