import shutil

import pytest

from tests.lifecycle.shop import edit
from tests.suites.released.releases import RELEASED, SOURCE, TODAY
from tests.support.projects import commit_all, dbt, git, write_files

SETTINGS = """\
contracts: [contracts]
adapter: duckdb
dbt_version: "1.11"
templates: .dcg/templates
generate:
  folder: models/contracts
  default_decimal: [30, 6]
  test_constraints: true
  catalogs: [datahub, openmetadata]
check:
  warn_only: false
  severity: {allowed-value-added: error}
  overrides: [{models: [orders], paths: [models], tags: [], severity: {column-widened: "off"}}]
  min_notice_days: 30
  protect: readers
  target: dev
policy:
  extends: governance/policy.yml
  require: [descriptions]
  money_columns: ["*_mrr"]
  pii_columns: ["*_dob"]
  sign_off: [loosened-sla]
  approvers: ["@example/governance"]
impact: {consumers: consumers, manifests: []}
health:
  history: .dcg/health/history.sqlite
  window: 3650d
  stale_after: 3650d
  drift_deviations: 3
  alerts: [{to: webhook, url_env: HOOK_URL, severity: warning}]
  catalog_url: https://data.example.com
registry:
  compatibility: BACKWARD
  schemas: {contracts/shop.visits.avsc: {subject: visits-value, compatibility: FULL}}
"""
TOPIC = """{"type": "record", "name": "Visits", "namespace": "shop", "dbt": {"source": "kafka"},
 "fields": [{"name": "id", "type": "long"}]}"""


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """The released sample on a branch, holding every kind of file that the release writes."""
    root = shutil.copytree(SOURCE / "sample_dbt_project", tmp_path_factory.mktemp("old") / "shop")
    shutil.rmtree(root / "macros/dcg")
    write_files(root, {"dcg.yml": SETTINGS})
    RELEASED.run(root, "generate", expect=0)
    dbt(root, "build")
    RELEASED.run(root, "health")
    commit_all(root)
    RELEASED.run(root, "migrate", "orders", "--rename=days_supply=days", TODAY, expect=0)
    write_files(root, {"contracts/shop.visits.avsc": TOPIC})
    for command in (["generate"], ["baseline"], ["codeowners", "--write"]):
        RELEASED.run(root, *command, expect=0)
    commit_all(root)
    git(root, "checkout", "--quiet", "-b", "change")
    edit(root, "contracts/claims_v2.yaml", "      diagnosis_code:", "      icd10_code:")
    edit(root, "contracts/claims_v2.yaml", "threshold: 6h", "threshold: 12h")
    RELEASED.run(root, "generate", expect=0)
    waive = ("waive", "column-renamed", "--reason=Agreed: 'yes'", "--base=main", TODAY)
    RELEASED.run(root, *waive, expect=0)
    approve = ("approve", "--consumer=finance_close", "--reason=Fine", "--base=main", TODAY)
    RELEASED.run(root, *approve, expect=0)
    RELEASED.run(root, "catalog", "--out=site", TODAY, expect=0)
    commit_all(root)
    return root


@pytest.fixture
def root(stored, tmp_path):
    return shutil.copytree(stored, tmp_path / "shop")
