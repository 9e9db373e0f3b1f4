"""The rule set as a whole."""

import json
import re
from importlib import import_module

import pytest

from dbt_contracts_gen.compare import changes, contract_changes, guarantee_changes
from dbt_contracts_gen.rules import all_rules
from tests.gate import contracts, dbt_projects
from tests.support.projects import REPOSITORY, dcg

PACKAGE = REPOSITORY / "dbt_contracts_gen"
CASES = [*contracts.CASES.values(), *dbt_projects.CASES.values()]
# These depend on more than two versions of a file: see test_control, test_with_dbt and so on.
FIRED_BY_OWN_TESTS = {
    "base-contract-unreadable",
    "contract-drift",
    "waiver-expired",
    "waiver-stale",
    "waiver-too-long",
}
# Rules on topics and on policy have their cases beside the tests of those.
MODULES = {module.__name__ for module in (changes, contract_changes, guarantee_changes)}
OF_THE_GATE = [
    rule.id for rule in all_rules().values() if rule.on and rule.on.__module__ in MODULES
]


@pytest.mark.parametrize("rule_id", sorted(set(OF_THE_GATE) - FIRED_BY_OWN_TESTS))
def test_each_rule_has_a_case_that_fires_and_a_near_miss(rule_id):
    assert any(rule_id in case.get("fires", ()) for case in CASES)
    near = [case for case in CASES if rule_id in case.get("near", ())]
    assert near
    assert not any(rule_id in case.get("fires", ()) for case in near)


def test_each_rule_has_its_own_file_and_says_why():
    for rule in all_rules().values():
        (file,) = PACKAGE.glob(f"rules/*/{rule.id.replace('-', '_')}.py")
        module = import_module(f"dbt_contracts_gen.rules.{file.parent.name}.{file.stem}")
        assert rule in vars(module).values()
        assert rule.summary.endswith(".")
        assert rule.doc.strip() != rule.summary
        assert rule.same_cause_as in (None, *all_rules())


def test_the_reference_page_is_current(tmp_path):
    page = (REPOSITORY / "docs/rules.md").read_text("utf-8")
    fix = "run `dcg explain --format markdown > docs/rules.md`"
    assert page == dcg(tmp_path, "explain", "--format=markdown").stdout, fix


def test_explain(tmp_path):
    assert "Joins and filters" in dcg(tmp_path, "explain", "column-became-nullable").stdout
    assert len(dcg(tmp_path, "explain").stdout.splitlines()) == len(all_rules())
    listed = json.loads(dcg(tmp_path, "explain", "--format=json").stdout)["rules"]
    assert [rule["id"] for rule in listed] == list(all_rules())
    assert "`column-removed`" in dcg(tmp_path, "explain", "colum-removed", expect=2).stderr


def sources_outside_the_rules():
    files = (file for file in PACKAGE.rglob("*.py") if "rules" not in file.parent.parts[-2:])
    return {file.relative_to(PACKAGE).as_posix(): file.read_text("utf-8") for file in files}


def test_only_a_registered_rule_or_a_plugin_makes_a_finding():
    sources = sources_outside_the_rules()
    makers = [name for name, text in sources.items() if re.search(r"\bFinding\(", text)]
    assert makers == ["governance/plugins.py"]


def test_no_other_module_lists_rule_ids():
    for name, text in sources_outside_the_rules().items():
        assert not all_rules().keys() & set(re.findall(r'"([a-z-]+)"', text)), name


def test_a_severity_for_a_rule_that_check_never_reports_is_refused(tmp_path):
    root = contracts.on_a_branch(tmp_path)
    (root / "dcg.yml").write_text("check:\n  severity: {near-miss-key: warning}\n")
    said = dcg(root, "check", "--contracts-only", expect=2).stderr
    assert "dcg.yml:2" in said and "never reports `near-miss-key`" in said
