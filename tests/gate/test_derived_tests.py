"""The gate on a project that was generated before Soda checks and retention had tests."""

import json
import shutil

import pytest

from tests.lifecycle.shop import edit
from tests.support.projects import commit_all, dcg, make_project

HEAD = """\
dataContractSpecification: 1.2.1
id: visits
info: {title: Visits, version: 1.0.0}
models:
  visits:
    config: {dbt: {protect: both}}
    fields:
      id: {type: integer}
      seen: {type: timestamp}
"""
DERIVED = """\
servicelevels:
  retention: {period: P1Y, timestampField: visits.seen}
quality:
  type: SodaCL
  specification:
    checks for visits: [row_count > 0, missing_count(id) = 0]
"""
FILE, YAML = "contracts/visits.yaml", "models/contracts/visits.yml"


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    root = make_project(tmp_path_factory.mktemp("earlier"), {FILE: HEAD})
    dcg(root, "generate")
    (root / FILE).write_text(HEAD + DERIVED)
    commit_all(root)
    return root


@pytest.fixture
def root(earlier, tmp_path):
    return shutil.copytree(earlier, tmp_path / "shop")


def fired(root, expect):
    report = json.loads(dcg(root, "check", "--base=main", "--format=json", expect=expect).stdout)
    return sorted(finding["rule"] for finding in report["findings"])


def test_no_test_is_owed_until_the_promise_changes(root):
    edit(root, FILE, "1.0.0}", "1.0.0, description: Each visit.}")
    edit(root, FILE, "{type: integer}", "{type: integer, description: Its number.}")
    assert "contract-drift" not in fired(root, 0)
    edit(root, FILE, "P1Y", "P2Y")
    assert "contract-drift" in fired(root, 1)


def test_the_new_tests_are_no_change_and_are_guarded_from_then_on(root):
    dcg(root, "generate")
    assert fired(root, 0) == []
    commit_all(root)
    generated = (root / YAML).read_text()
    edit(root, YAML, "minimum: 0", "minimum: -1")
    assert "contract-drift" in fired(root, 1)
    (root / YAML).write_text(generated)
    edit(root, FILE, "P1Y", "P2Y")
    edit(root, FILE, "1.0.0", "1.1.0")
    dcg(root, "generate")
    assert fired(root, 0) == ["service-level-raised"]
