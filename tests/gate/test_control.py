"""Severities, warn-only mode and waivers."""

import pytest
import yaml

from tests.gate.contracts import FILE, contract, on_a_branch
from tests.gate.dbt_projects import checked, rules_in
from tests.support.projects import commit_all, dcg, git, snapshot, write_files

NOW = ("--contracts-only", "--today=2030-01-01")


def broken(root, check=None):
    files = {"dcg.yml": yaml.dump({"check": check}), FILE: contract(model={"tags": ["beta"]})}
    return write_files(on_a_branch(root, files), {FILE: contract(amount=None)})


def override(**selectors):
    return {"overrides": [{"severity": {"*": "warning"}, **selectors}]}


@pytest.mark.parametrize(
    ("check", "severity"),
    [
        ({}, "error"),
        ({"warn_only": True}, "warning"),
        ({"severity": {"column-removed": "info"}}, "info"),
        ({"severity": {"column-removed": "off"}}, None),
        ({"severity": {"column-renamed": "off"}}, "error"),
        ({"severity": {"*": "warning", "column-removed": "error"}}, "error"),
        (override(models=["ord*"]), "warning"),
        (override(models=["orders.v1"]), "warning"),
        (override(models=["orders.v2"]), "error"),
        (override(tags=["beta"]), "warning"),
        (override(tags=["beta"], models=["other"]), "error"),
        (override(paths=["./contracts/"]), "warning"),
        (override(paths=["contract"]), "error"),
        ({"severity": {"*": "off"}, **override(tags=["beta"])}, "warning"),
    ],
)
def test_severity_comes_from_the_settings(tmp_path, check, severity):
    report = checked(broken(tmp_path, check), *NOW, expect=int(severity == "error"))
    found = [f["severity"] for f in report["findings"] if f["rule"] == "column-removed"]
    assert found == [severity] * bool(severity)


def test_a_change_cannot_relax_its_own_gate(tmp_path):
    broken(tmp_path, override(tags=["free"]))
    own = {
        "dcg.yml": "check: {warn_only: true}",
        FILE: contract(amount=None, model={"tags": ["free"]}),
    }
    report = checked(write_files(tmp_path, own), *NOW, expect=1)
    assert any("once it is merged" in note for note in report["notes"])
    checked(tmp_path, *NOW, "--warn-only", expect=0)


def test_an_old_branch_meets_the_newest_settings(tmp_path):
    commit_all(broken(tmp_path, {"warn_only": True}))
    git(tmp_path, "checkout", "--quiet", "main")
    commit_all(write_files(tmp_path, {"dcg.yml": ""}))
    git(tmp_path, "checkout", "--quiet", "change")
    checked(tmp_path, *NOW, expect=1)


@pytest.mark.parametrize(
    ("check", "change"),
    [
        (
            {"min_notice_days": 200},
            {"model": {"config": {"dbt": {"deprecation_date": "2030-06-01"}}}},
        ),
        ({"protect": "both"}, {"amount": {"required": True}}),
    ],
)
def test_settings_that_make_the_gate_stricter(tmp_path, check, change):
    for folder, settings, exit_code in (("usual", {}, 0), ("strict", check, 1)):
        root = on_a_branch(tmp_path / folder, {"dcg.yml": yaml.dump({"check": settings})})
        checked(write_files(root, {FILE: contract(**change)}), *NOW, expect=exit_code)


def test_a_misspelt_rule_is_an_error(tmp_path):
    write_files(on_a_branch(tmp_path), {"dcg.yml": "check:\n  severity:\n    column-remove: off"})
    error = dcg(tmp_path, "check", *NOW, expect=2).stderr
    assert error.startswith("dcg.yml:3:")
    assert "did you mean `column-removed`" in error


def test_a_waiver_s_life(tmp_path):
    report = checked(broken(tmp_path), *NOW, expect=1)
    (fingerprint,) = (f["fingerprint"] for f in report["findings"] if f["column"])
    command = "waive", fingerprint[:8], "--reason=no: one reads it", "--expires=2030-01-10", *NOW
    before = snapshot(tmp_path)
    assert "+reason:" in dcg(tmp_path, *command, "--dry-run").stdout
    assert snapshot(tmp_path) == before
    dcg(tmp_path, *command)
    assert dcg(tmp_path, *command).stdout == "nothing to change\n"

    found = checked(tmp_path, *NOW, "--today=2030-01-10", expect=0)["findings"]
    (waiver,) = (finding["waiver"] for finding in found if finding["waiver"])
    author = "test <test@example.com>"
    assert waiver == {"reason": "no: one reads it", "author": author, "expires": "2030-01-10"}
    assert not [finding for finding in found if finding["rule"].startswith("waiver-")]
    assert "waived[column-removed]" in dcg(tmp_path, "check", *NOW).stdout
    assert "waiver-expired" in rules_in(checked(tmp_path, *NOW, "--today=2030-01-11", expect=1))

    commit_all(tmp_path)
    merged = "--base=change", "--today=2030-01-02"
    write_files(tmp_path, {"dbt_project.yml": "name: shop"})
    commit_all(tmp_path)
    git(tmp_path, "checkout", "--quiet", "-b", "next")
    assert rules_in(checked(tmp_path, *merged, expect=0)) == []
    (file,) = tmp_path.glob(".dcg/waivers/*")
    file.write_text(file.read_text().replace("no one", "nobody") + "# mine now\n")
    assert rules_in(checked(tmp_path, *merged, expect=0)) == ["waiver-stale"]
    git(tmp_path, "checkout", "--quiet", ".")
    dcg(tmp_path, "waive", "--prune", *merged)
    assert not list(tmp_path.glob(".dcg/waivers/*"))


def test_a_waiver_survives_a_move_and_lapses_when_the_change_changes(tmp_path):
    write_files(on_a_branch(tmp_path), {FILE: contract(amount={"type": "int"})})
    dcg(tmp_path, "waive", "column-narrowed", "--reason=Small", *NOW)
    moved = (tmp_path / FILE).rename(tmp_path / "contracts/moved.yaml")
    checked(tmp_path, *NOW, expect=0)
    moved.write_text(contract(amount={"type": "int", "config": {"dbt": {"data_type": "smallint"}}}))
    assert "column-narrowed" in rules_in(checked(tmp_path, *NOW, expect=1), "error")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["column-removed"], "needs a reason"),
        (["column-removed", "--reason=x", "--expires=2029-01-01"], "has passed"),
        (["ffffffff", "--reason=x"], "orders.v1.amount was removed"),
        ([], "name the findings"),
    ],
)
def test_waive_refuses_and_writes_nothing(tmp_path, arguments, words):
    before = snapshot(broken(tmp_path))
    assert words in dcg(tmp_path, "waive", *arguments, *NOW, expect=2).stderr
    assert snapshot(tmp_path) == before


def test_a_waiver_with_no_expiry_is_an_error(tmp_path):
    text = "format: 1\nfingerprint: 0123\nrule: x\nreason: y\nauthor: z"
    write_files(broken(tmp_path), {".dcg/waivers/a.yml": text})
    assert "expires" in dcg(tmp_path, "check", *NOW, expect=2).stderr


@pytest.mark.parametrize(
    ("check", "severity"),
    [
        ({"severity": {"*": "off"}}, "warning"),
        ({"severity": {"owner-changed": "error"}}, "error"),
        ({"severity": {"owner-changed": "error"}, **override(paths=["contracts"])}, "warning"),
    ],
)
def test_the_star_reaches_only_what_would_block(tmp_path, check, severity):
    on_a_branch(tmp_path, {"dcg.yml": yaml.dump({"check": check})})
    write_files(tmp_path, {FILE: contract(info={"owner": "Risk", "version": "1.2.1"})})
    found = checked(tmp_path, *NOW)["findings"]
    assert [(f["rule"], f["severity"]) for f in found] == [("owner-changed", severity)]
