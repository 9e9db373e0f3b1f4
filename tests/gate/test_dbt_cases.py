"""Every case in dbt_cases.yaml, through real git and real dbt."""

import shutil

import pytest
import yaml

from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.rules import all_rules
from tests.gate.dbt_projects import CASES, checked, project_files
from tests.support.projects import CORPUS, SHARED, commit_all, needs_shared, write_files


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    root = write_files(tmp_path_factory.mktemp("cases"), project_files("base"))
    commit_all(root)
    for folder in ("models", "tests"):
        shutil.rmtree(root / folder)
    write_files(root, project_files("head"))
    return checked(root, "--full-parse", "--today=2030-01-01")["findings"]


@pytest.mark.parametrize("name", CASES)
def test_fires_exactly_the_expected_rules(findings, name):
    case = CASES[name]
    own = [finding for finding in findings if finding["model"] == name]
    assert sorted(finding["rule"] for finding in own) == sorted(case.get("fires", ())), own
    usual = any(all_rules()[rule].severity is Severity.ERROR for rule in case.get("fires", ()))
    blocks = any(finding["severity"] == "error" for finding in own)
    assert blocks == (usual and case.get("verdict") != "pass")


def test_unguarded_models_are_never_mentioned(findings):
    assert {finding["model"] for finding in findings} <= CASES.keys()


def test_every_finding_has_its_own_fingerprint(findings):
    assert len({finding["fingerprint"] for finding in findings}) == len(findings)


@needs_shared
def test_public_gate_cases(tmp_path):
    folder = SHARED / "gate-cases"
    sides = [f"--{side}-manifest={folder}/{side}.json.gz" for side in ("base", "head")]
    found = checked(tmp_path, *sides)["findings"]
    blocked = {finding["model"] for finding in found if finding["severity"] == "error"}
    cases = yaml.safe_load((folder / "cases.yaml").read_text("utf-8"))
    assert blocked == {case["name"] for case in cases if case["expect"] == "block"}


@needs_shared
@pytest.mark.parametrize("file", sorted(CORPUS.glob("manifests/*")), ids=lambda file: file.name)
def test_public_manifest_passes_against_itself(tmp_path, file):
    report = checked(tmp_path, "--base-manifest", file, "--head-manifest", file, expect=0)
    assert {finding["rule"] for finding in report["findings"]} <= {"version-overdue"}
    assert (report["guarded"] > 0) == file.name.startswith("bouncer")


@needs_shared
@pytest.mark.parametrize(("old", "new"), [("1.12", "2.0"), ("2.0", "1.12")])
def test_one_project_parsed_by_two_releases_passes(tmp_path, old, new):
    files = [CORPUS / f"manifests/bouncer--dbt-{release}.json.gz" for release in (old, new)]
    checked(tmp_path, "--base-manifest", files[0], "--head-manifest", files[1], expect=0)


@needs_shared
def test_public_rename_is_blocked(tmp_path):
    old, new = (
        CORPUS / f"manifests/bouncer--orders-rename-{s}.json.gz" for s in ("before", "after")
    )
    found = checked(tmp_path, "--base-manifest", old, "--head-manifest", new, expect=1)["findings"]
    renamed = {
        f["column"] for f in found if (f["rule"], f["model"]) == ("column-renamed", "orders")
    }
    assert renamed == {"order_id", "customer_id"}
