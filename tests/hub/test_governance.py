"""Policy from the hub, its owners, and its audit and catalog."""

import json
import re

import pytest

from tests.support.hubs import (
    contract,
    edit_hub,
    make_app,
    make_reader,
    on_branch,
    release,
    report,
    rules,
    settings,
)
from tests.support.projects import commit_all, dcg, git, write_files

POLICY = "policies/company.yml"


def extending(target, more=""):
    return {"dcg.yml": settings("app", f"policy:\n  extends: {target}  # ours\n{more}")}


def test_a_domain_can_only_tighten_the_hubs_policy(hub, app):
    files = {
        POLICY: "extends: base.yml\nmax_live_versions: 2",
        "policies/base.yml": "require: [contact]",
    }
    pin = f"hub:{POLICY}@{edit_hub(hub, files)}"
    write_files(app, extending(pin, "  max_live_versions: 3\n  require: [descriptions]\n"))
    found = {one["rule"] for one in report(app, "lint", expect=1)["findings"]}
    assert {"contact-missing", "policy-loosened", "model-undescribed"} <= found


def test_the_policy_stays_at_its_pin_until_a_pull_moves_it(hub, app):
    release(app, extending(f"hub:{POLICY}@{edit_hub(hub, {POLICY: 'require: [owner]'})}"))
    newest = edit_hub(hub, {POLICY: "require: [contact]"})
    dcg(app, "lint")
    assert [row["project"] for row in report(app, "audit", "--hub", expect=0)["policy"]] == ["app"]
    dcg(app, "hub", "pull")
    assert f"@{newest}  # ours" in (app / "dcg.yml").read_text()
    hub.rename(hub.with_name("gone"))  # a pinned commit needs no network
    assert rules(report(app, "lint", expect=1)) == ["contact-missing"]


def test_the_gate_applies_the_base_branchs_pin(hub, app):
    mild, strict = (edit_hub(hub, {POLICY: text}) for text in ("{}", "require: [key]"))
    commit_all(write_files(app, extending(f"hub:{POLICY}@{strict}")))
    on_branch(
        app,
        extending(f"hub:{POLICY}@{mild}")
        | {"contracts/new.yaml": contract("new", id="type: text")},
    )
    found = report(app, "check", expect=1)
    assert (rules(found), rules(found, "warning")) == (["key-missing"], ["guard-lowered"])


@pytest.mark.parametrize(
    ("target", "inner", "cause"),
    [
        (f"hub:{POLICY}", "{}", "end it with `@TIP`"),
        (f"hub:{POLICY}@main", "{}", "has no commit `main`"),
        ("hub:projects/app/mine.yml@TIP", "{}", "no policy file"),
        ("hub:policies/../projects/app/mine.yml@TIP", "{}", "no policy file"),
        (f"hub:{POLICY}@TIP", "extends: ../projects/app/mine.yml", "no policy file"),
        (f"hub:{POLICY}@TIP", "extends: ../own.yml", "no policy file"),
        (f"hub:{POLICY}@TIP", "extends: /etc/passwd", "no policy file"),
        (f"hub:{POLICY}@TIP", "\n\nrequier: []", f"hub:{POLICY}:2:1"),
    ],
)
def test_a_policy_must_be_pinned_and_stay_among_the_hubs_policies(hub, app, target, inner, cause):
    tip = edit_hub(hub, {POLICY: f"# Ours\n{inner.lstrip()}", "projects/app/mine.yml": "{}"})
    write_files(app, extending(target.replace("TIP", tip)) | {"own.yml": "{}"})
    assert cause.replace("TIP", tip) in dcg(app, "lint", expect=2).stderr


def test_a_commit_that_was_never_merged_pins_nothing(hub, app):
    edit_hub(hub, {POLICY: "{}"})
    commit_all(write_files(app, {"contracts/more.yaml": contract("more")}))
    dcg(app, "hub", "publish", "--branch", "mine")
    write_files(app, extending(f"hub:{POLICY}@{git(hub, 'rev-parse', 'mine')}"))
    assert "has no commit" in dcg(app, "lint", expect=2).stderr


def test_codeowners_gives_each_project_its_folder(tmp_path, hub, app):
    release(app, {"dcg.yml": settings("app", "policy: {approvers: ['@org/app']}")})
    evil = json.dumps({"format": 1, "team": "T", "approvers": ["@a\n* @evil"]})
    files = {
        "dcg-hub.yml": "{format: 1, approvers: ['@org/hub']}",
        "projects/evil/project.json": evil,
    }
    edit_hub(hub, files | {".github/CODEOWNERS": "# Ours\n"})
    assert (
        "evil has no `hub.approvers`" in dcg(app, "codeowners", "--hub", "--check", expect=1).stderr
    )
    dcg(app, "codeowners", "--hub", "--write")
    lines = git(hub, "show", "HEAD:.github/CODEOWNERS").splitlines()
    assert lines[0] == "# Ours"
    assert [line for line in lines if line[:1] not in "#"] == [
        "* @org/hub",
        "/projects/app/ @org/app",
    ]
    git(tmp_path, "clone", "--quiet", str(hub), "clone")
    dcg(tmp_path / "clone", "codeowners", "--check")
    assert report(tmp_path / "clone", "audit", expect=0)["unowned"] == [{"project": "evil"}]


def test_the_hubs_audit_lists_what_does_not_line_up(tmp_path, hub, app):
    make_reader(tmp_path, "reader", "app/orders", "--columns", "note", "--freshness", "1h")
    overdue = contract(version="2.0.0", keys="source: app, deprecation_date: 2020-01-01", note=None)
    release(app, {"contracts/orders.yaml": overdue, "contracts/more.yaml": contract("more")})
    found = report(app, "audit", "--hub", "--strict", expect=1)
    assert [row["why"] for row in found["broken"]] == [
        "there is no orders.note",
        "it needs data at most 1 hour old",
    ]
    assert [(row["table"], row["readers"]) for row in found["overdue"]] == [
        ("app/orders", "reader")
    ]
    assert [row["table"] for row in found["unread"]] == ["app/more"]


def test_a_projects_own_audit_counts_its_subscribers(tmp_path, app):
    assert len(report(app, "audit", expect=0)["unread"]) == 1
    make_reader(tmp_path)
    assert report(app, "audit", expect=0)["unread"] == []


def test_the_hubs_catalog_has_every_table_and_no_broken_link(tmp_path, hub, app):
    words = "type: text, description: '<script>alert(1)</script> [x](javascript:alert(1))'"
    make_app(tmp_path, "Other", files={"contracts/orders.yaml": contract(note=words)})
    make_reader(tmp_path)
    dcg(app, "catalog", "--hub", "--out", "site")
    pages = {page: page.read_text() for page in (app / "site").rglob("*.html")}
    assert len(pages) == 5
    for page, text in pages.items():
        assert "<script>alert" not in text and 'href="javascript' not in text
        for link in re.findall(r'(?:href|src)="([^"#]+)', text):
            assert (page.parent / link).is_file(), (page, link)
    assert "reader" in pages[app / "site/tables/app.orders.html"]
