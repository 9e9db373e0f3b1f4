import pytest

from tests.impact.projects import DROP_CODE, FILES, approve, edit, on_branch, report
from tests.support.projects import commit_all, dbt, dcg, git, write_files

OTHERS = {
    "dcg.yml": "policy: {sign_off: [break], require: [key]}",
    "contracts/staging.yaml": """
        dataContractSpecification: 1.2.1
        id: staging
        info: {title: Staging, version: 1.0.0, domain: intake}
        models:
          stg_forms:
            config: {dbt: {deprecation_date: 2030-01-01}}
            fields: {id: {type: text}}
        servicelevels:
          freshness: {threshold: 1d}
    """,
    "models/finance/revenue.sql": "{{ config(access='public') }} select 1 as id",
    "models/finance/scratch.sql": "select 1 as id",
    ".dcg/waivers/old.yml": """
        {format: 1, fingerprint: abc, rule: column-removed, subject: claims.v1.fax,
         reason: "Nobody | faxes", author: Claims, expires: 2029-01-01}
    """,
}
AUDIT = "audit", "--manifest", "target", "--today", "2030-01-11"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = on_branch(tmp_path_factory.mktemp("audit"), OTHERS)
    dcg(root, "generate")
    dbt(root, "parse")
    edit(root, *DROP_CODE)
    approve(root, "ml")
    git(root, "add", "--all")
    who = "--author=ML <ml@example.com>", "--date=2029-05-06T12:00:00Z"
    git(root, "commit", "--quiet", "--message=Approve", *who)
    commit_all(write_files(root, FILES))
    return root


def test_each_listing(root):
    found = report(root, *AUDIT, expect=0)

    def column(key, name):
        return [row[name] for row in found[key]]

    assert column("uncontracted", "model") == ["revenue"]
    assert column("internal", "model") == column("unread", "model") == ["stg_forms.v1"]
    assert column("untested_slas", "value") == ["99.5%", "1d"]
    assert column("overdue", "days") == [10]
    assert column("policy", "rule") == ["key-missing"]
    coverage = dict(zip(column("coverage", "domain"), column("coverage", "percent"), strict=True))
    assert coverage == {"claims": 100, "finance": 0, "intake": 100}


def test_exceptions_come_with_who_why_and_when(root):
    found = report(root, *AUDIT)
    (waiver,), (approval,) = found["waivers"], found["approvals"]
    assert (waiver["state"], waiver["committed_by"]) == ("expired", "test <test@example.com>")
    origin = approval["reason"], approval["committed_by"], approval["committed_on"]
    assert origin == ("Agreed", "ML <ml@example.com>", "2029-05-06")
    edit(root, "2029-01-01", "2099-01-01", ".dcg/waivers/old.yml")
    assert report(root, *AUDIT)["waivers"][0]["committed_by"] is None


def test_other_formats_and_strict(root):
    assert dcg(root, *AUDIT, "--strict", expect=1).output.endswith("7 things to look at.\n")
    assert r"Nobody \| faxes" in dcg(root, *AUDIT, "--format", "markdown").output
