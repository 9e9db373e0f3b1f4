import os
import re
import subprocess
import sys

import pytest

from dbt_contracts_gen.model.column_names import looks_like_money, looks_personal
from tests.impact.graphs import manifest_of, model
from tests.impact.projects import CONTRACT, FILES, checked, edit, on_branch, report, rules
from tests.support.projects import REPOSITORY, commit_all, dcg, make_project, write_files

STRICT = {
    "dcg.yml": "policy:\n  extends: central/policy.yml\n",
    "central/policy.yml": """
        require:
          [owner, contact, descriptions, key, measurable-slas, exact-money, pii-classification]
        namespaces: {"claim*": Claims}
        min_notice_days: 90
        max_live_versions: 1
    """,
}
NEW_COLUMN = "    fields:\n      {}: {{description: New., {}}}\n".format
FAULTS = {
    "contact-missing": ("  contact: {email: claims@example.com}\n", ""),
    "namespace-not-owned": ("owner: Claims", "owner: Marketing"),
    "model-undescribed": ("    description: One row a claim.\n", ""),
    "column-undescribed": (", description: Unread.", ""),
    "key-missing": ("primaryKey: true", "unique: true"),
    "sla-unmeasurable": (", timestampField: claims.loaded_at", ""),
    "notice-below-policy": ("P90D", "P89D"),
    "money-as-float": ("    fields:\n", NEW_COLUMN("unitPrice", "type: double")),
    "pii-unclassified": ("    fields:\n", NEW_COLUMN("email", "type: text")),
}
NEAR_MISSES = [
    ("owner: Claims", "owner: claims"),
    ("primaryKey: true", "unique: true, required: true"),
    ("P90D", "P3M"),
    ("    fields:\n", NEW_COLUMN("tax_rate", "type: double")),
    ("    fields:\n", NEW_COLUMN("email", "type: text, classification: restricted")),
    ("    fields:\n", NEW_COLUMN("email", "type: text, pii: false")),
]


@pytest.fixture
def strict(tmp_path):
    return make_project(tmp_path, FILES | STRICT)


@pytest.mark.parametrize("rule", FAULTS)
def test_each_shortfall_blocks_only_under_the_policy(strict, rule):
    edit(strict, *FAULTS[rule])
    (finding,) = (
        f for f in report(strict, "lint", expect=1)["findings"] if f["severity"] == "error"
    )
    assert (finding["rule"], finding["file"]) == (rule, CONTRACT)
    assert finding["line"] > 1
    (strict / "dcg.yml").unlink()
    dcg(strict, "lint")


@pytest.mark.parametrize(("old", "new"), NEAR_MISSES)
def test_near_misses_pass(strict, old, new):
    edit(strict, old, new)
    dcg(strict, "lint")


def test_an_owner_is_required(strict):
    edit(strict, "  owner: Claims\n", "")
    assert "owner-missing" in rules(report(strict, "lint", expect=1))


@pytest.mark.parametrize(("status", "found"), [("active", {"too-many-versions"}), ("draft", set())])
def test_live_versions_are_limited(strict, status, found):
    second = (strict / CONTRACT).read_text().replace("1.0.0", f"2.0.0\n  status: {status}")
    write_files(strict, {"contracts/claims_v2.yaml": second})
    assert rules(report(strict, "lint")) == found


def test_column_names():
    assert all(map(looks_personal, ["firstName", "E-Mail", "home_phone", "dob", "address_line1"]))
    assert not any(map(looks_personal, ["name", "is_email_verified", "email_id", "adobe_id"]))
    assert all(map(looks_like_money, ["paid_amount", "FEES", "total_usd"]))
    assert not any(map(looks_like_money, ["feed", "taxonomy", "cost_ratio", "latitude"]))
    assert looks_personal("member_no", ["member_*"])


def test_a_domain_can_tighten_and_cannot_loosen(strict):
    own = "  require: []\n  min_notice_days: {}\n  namespaces: {{'claim*': [Claims, Marketing]}}\n"
    (strict / "dcg.yml").write_text(STRICT["dcg.yml"] + own.format(120))
    assert rules(report(strict, "lint")) == {"notice-below-policy"}
    (strict / "dcg.yml").write_text(STRICT["dcg.yml"] + own.format(10))
    faults = {"notice-below-policy", "namespace-not-owned", "key-missing"}
    for rule in faults:
        edit(strict, *FAULTS[rule])
    document = report(strict, "lint")
    assert (rules(document), rules(document, "warning")) == (faults, {"policy-loosened"})


@pytest.mark.parametrize(
    ("central", "error"),
    [
        ("extends: ../dcg.yml", "extends itself"),
        ("extends: ../../outside.yml", "there is no policy file"),
        ("extends: https://example.com/policy.yml", "there is no policy file"),
        ("require: [ownr]", "did you mean `owner`"),
        ("max_live_versions: 0", "policy.yml:1:1"),
        ("[]", "policy.yml"),
    ],
)
def test_a_faulty_policy_is_an_error(tmp_path, central, error):
    (tmp_path / "outside.yml").write_text("require: [owner]")
    root = make_project(tmp_path / "repo", FILES | STRICT | {"central/policy.yml": central})
    assert error in dcg(root, "lint", expect=2).output


def test_the_policys_notice_holds_for_a_deprecation_date(tmp_path):
    contract = FILES[CONTRACT].replace("noticePeriod: P90D", "usage: Any")
    root = on_branch(tmp_path, STRICT | {CONTRACT: contract})
    edit(root, "    fields:", "    config: {dbt: {deprecation_date: 2030-04-01}}\n    fields:")
    dcg(root, "check", "--contracts-only", "--today", "2030-01-01")
    late = report(root, "check", "--contracts-only", "--today", "2030-01-02")
    assert rules(late) == {"notice-too-short"}


def test_a_change_cannot_loosen_the_policy_that_judges_it(tmp_path):
    edit(on_branch(tmp_path, STRICT), *FAULTS["money-as-float"])
    (tmp_path / "central/policy.yml").write_text("")
    dcg(tmp_path, "lint")
    assert rules(checked(tmp_path, 1)) == {"money-as-float"}


def test_a_baseline_excuses_old_faults_and_no_new_one(tmp_path):
    old = FILES[CONTRACT].replace(*FAULTS["column-undescribed"])
    root = on_branch(tmp_path, STRICT | {CONTRACT: old})
    dcg(root, "lint", expect=1)
    assert "excuses 1 finding" in dcg(root, "baseline").output
    dcg(root, "lint")
    checked(root, 0)

    edit(root, *FAULTS["pii-unclassified"])
    dcg(root, "baseline", "--prune")
    dcg(root, "lint", expect=1)
    dcg(root, "baseline")
    assert rules(checked(root, 1)) == {"pii-unclassified"}

    write_files(root, FILES)
    dcg(root, "baseline", "--prune")
    assert not (root / ".dcg/baseline.yml").exists()


def test_check_blocks_pii_that_starts_to_flow_into_a_public_model(tmp_path):
    def manifest(columns):
        people = model("people", columns={"email": {"name": "email", "meta": {"pii": True}}})
        sql = f"select {columns} from {{{{ ref('people') }}}}"
        return manifest_of(people, model("shown", sql, access="public"))

    files = {"dcg.yml": "policy: {require: [pii-lineage]}", "a.json": manifest("id")}
    root = make_project(tmp_path, files | {"b.json": manifest("id, lower(email) as login")})
    words = "check", "--base-manifest", "a.json", "--head-manifest"
    assert rules(report(root, *words, "a.json", expect=0)) == set()
    assert rules(report(root, *words, "b.json", expect=1)) == {"pii-unmarked"}


def package(source):
    return {
        "acme_rules.py": source,
        "acme_rules-1.dist-info/METADATA": "Name: acme-rules\nVersion: 1\n",
        "acme_rules-1.dist-info/entry_points.txt": (
            "[dbt_contracts_gen.policy_rules]\nacme-timestamps = acme_rules:timestamps_end_in_at\n"
        ),
    }


def lint_in_a_new_process(root, installed=""):
    (root / "dcg.yml").write_text("policy: {plugins: [acme-timestamps]}")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(REPOSITORY), str(installed)])}
    command = [sys.executable, "-m", "dbt_contracts_gen", "lint"]
    return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)


def test_the_documented_plugin_runs_once_it_is_installed(tmp_path):
    source = re.search(r"```python\n(.*?)```", (REPOSITORY / "docs/policy.md").read_text(), re.S)
    site = write_files(tmp_path / "site", package(source[1]))
    root = make_project(tmp_path / "repo", FILES)
    assert lint_in_a_new_process(root, site).returncode == 0
    edit(root, "note: {type: text", "note: {type: timestamp")
    assert "claims.yaml:18:7: error[acme-timestamps]" in lint_in_a_new_process(root, site).stdout


def test_a_plugin_that_fails_never_passes(tmp_path):
    source = "def timestamps_end_in_at(contract):\n    raise SystemExit(0)\n"
    site = write_files(tmp_path / "site", package(source))
    done = lint_in_a_new_process(make_project(tmp_path / "repo", FILES), site)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)


def test_a_plugin_in_the_checkout_is_not_run(tmp_path):
    root = make_project(tmp_path, FILES | package("open('ran', 'w')"))
    commit_all(root)
    assert "is not installed" in lint_in_a_new_process(root).stderr
    assert not (root / "ran").exists()
