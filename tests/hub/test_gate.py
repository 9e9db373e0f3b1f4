"""Subscribers count wherever consumers do."""

import json

import pytest

from tests.support.hubs import (
    MIGRATION,
    contract,
    edit_hub,
    make_app,
    make_dbt_reader,
    make_reader,
    on_branch,
    release,
    report,
    rules,
    settings,
)
from tests.support.projects import commit_all, dcg, git, snapshot, write_files

SIGN_OFF = "policy: {sign_off: [break]}\n"
DROPPED = {"contracts/orders.yaml": contract(version="1.1.0", note=None)}
APPROVAL = json.dumps({"format": 1, "reason": "Fine", "author": "A", "subscriber": "reader"})


@pytest.fixture
def asked(tmp_path, hub):
    """A break that waits for `reader`, and its fingerprint."""
    app = make_app(tmp_path, more=SIGN_OFF)
    make_reader(tmp_path)
    (waiting,) = report(on_branch(app, DROPPED), "check", expect=1)["sign_offs"]
    assert waiting["waiting"] == ["hub:reader"]
    return app, waiting["fingerprint"]


def test_a_break_names_only_the_subscribers_that_read_the_column(tmp_path, app):
    make_reader(tmp_path)
    make_reader(tmp_path, "spared", "app/orders", "--columns", "id")
    make_reader(tmp_path, "vague", "app/orders")
    text = dcg(on_branch(app, DROPPED), "check", expect=1).stdout
    assert "affects: reader (consumer, Reader): reads orders.note" in text
    assert "may affect: vague" in text
    assert "spared" not in text


def test_a_subscriber_signs_off_from_its_own_repository(tmp_path, asked):
    app, fingerprint = asked
    assert (
        f"reader runs `dcg approve app/{fingerprint} --reason" in dcg(app, "check", expect=1).stdout
    )
    before = snapshot(tmp_path / "reader")
    dcg(tmp_path / "reader", "approve", f"app/{fingerprint}", "--reason", "Not needed")
    assert snapshot(tmp_path / "reader") == before
    assert "approved by: hub:reader" in dcg(app, "check").stdout
    (row,) = report(app, "audit", expect=0)["approvals"]
    assert (row["consumer"], row["committed_by"]) == ("hub:reader", "test <test@example.com>")
    write_files(app, {"contracts/orders.yaml": contract(version="1.1.0", note="type: integer")})
    assert "sign-off-missing" in rules(report(app, "check", expect=1))


def test_the_usual_form_of_approve_works_in_the_subscribers_repository(tmp_path, asked):
    app, fingerprint = asked
    dcg(tmp_path / "reader", "approve", fingerprint, "--consumer", "reader", "--reason", "Fine")
    dcg(app, "check")


@pytest.mark.parametrize(
    "folder",
    ["app/approvals/app", "other/approvals/app", "reader/approvals/other", "reader/approvals"],
)
def test_an_approval_counts_only_from_its_consumers_folder(hub, asked, folder):
    app, fingerprint = asked
    edit_hub(hub, {f"projects/{folder}/{fingerprint}.json": APPROVAL})
    dcg(app, "check", expect=1)
    edit_hub(hub, {f"projects/reader/approvals/app/{fingerprint}.json": APPROVAL})
    dcg(app, "check")


@pytest.mark.parametrize("name", ["reader", "hub:reader"])
def test_the_producer_cannot_approve_for_a_subscriber(asked, name):
    app, fingerprint = asked
    refused = dcg(app, "approve", "--consumer", name, "--reason", "Fine", expect=2)
    assert "only from its folder in the hub" in refused.stderr
    keys = {"format": 1, "consumer": name, "fingerprint": fingerprint}
    text = json.dumps(keys | dict.fromkeys(("rule", "reason", "author"), "x"))
    dcg(write_files(app, {f".dcg/approvals/{name}/a.yml": text}), "check", expect=1)


def test_a_subscriber_cannot_approve_for_a_consumer_of_the_same_name(tmp_path, hub):
    own = "{team: T, contact: t@example.com, reads: [{model: orders, columns: [note]}]}"
    app = make_app(tmp_path, more=SIGN_OFF, files={"consumers/reader.yml": own})
    reader = make_reader(tmp_path)
    (waiting,) = report(on_branch(app, DROPPED), "check", expect=1)["sign_offs"]
    dcg(reader, "approve", waiting["fingerprint"], "--reason", "Fine")
    assert report(app, "check", expect=1)["sign_offs"][0]["waiting"] == ["reader"]


def test_a_change_that_opens_a_gap_in_a_subscribers_needs_blocks(tmp_path, hub):
    app = make_app(
        tmp_path, files={"contracts/orders.yaml": contract(note="type: text, enum: [a]")}
    )
    reader = make_reader(tmp_path, "reader", "app/orders", "--allowed-values", "note=a,b")
    on_branch(
        app, {"contracts/orders.yaml": contract(version="1.1.0", note="type: text, enum: [a, b]")}
    )
    dcg(app, "check")
    write_files(
        app, {"contracts/orders.yaml": contract(version="1.1.0", note="type: text, enum: [a, c]")}
    )
    found = report(app, "check", expect=1)
    assert rules(found) == ["consumer-need-unmet"]
    dcg(reader, "approve", found["sign_offs"][0]["fingerprint"], "--reason", "We handle it")
    dcg(app, "check")


def test_a_date_moves_no_subscriber_off_a_column(tmp_path, app):
    reader = make_reader(tmp_path)
    dated = "type: text, config: {dbt: {deprecation_date: 2020-01-01}}"
    release(app, {"contracts/orders.yaml": contract(note=dated)})
    assert "reader (consumer)" in dcg(app, "status").stdout.splitlines()[-1]
    assert rules(report(on_branch(app, DROPPED), "check", expect=1)) == ["column-still-read"]
    dcg(reader, "hub", "subscribe", "app/orders", "--columns", "id")
    dcg(app, "check", expect=1)  # production reads it until that edit is merged
    release(reader, {})
    dcg(app, "check")


def test_a_table_that_is_deleted_by_hand_after_its_date_is_still_guarded(tmp_path, app):
    reader = make_reader(tmp_path)
    dated = contract(keys="source: app, deprecation_date: 2020-01-01")
    release(app, {"contracts/orders.yaml": dated, "contracts/other.yaml": contract("other")})
    (on_branch(app, {}) / "contracts/orders.yaml").unlink()
    assert rules(report(app, "check", expect=1)) == ["version-still-read"]
    git(reader, "rm", "--quiet", "-r", ".dcg/hub")
    commit_all(reader)
    dcg(reader, "hub", "publish")
    assert rules(report(app, "check", expect=0), "info") == ["version-retired"]


def test_a_contract_cannot_call_itself_unread_while_it_has_a_subscriber(tmp_path, hub):
    keys = "source: app, consumers: []"
    app = make_app(tmp_path, files={"contracts/orders.yaml": contract(keys=keys)})
    on_branch(app, {"contracts/orders.yaml": contract(version="2.0.0", keys=keys, note=None)})
    dcg(app, "check")
    make_reader(tmp_path)
    dcg(app, "check", expect=1)


@pytest.mark.parametrize(
    "edited",
    [SIGN_OFF, settings("other", SIGN_OFF), settings("app", SIGN_OFF).replace("hub.git", "no.git")],
    ids=["removed", "renamed", "moved"],
)
def test_the_hub_is_the_base_branchs(asked, edited):
    found = report(write_files(asked[0], {"dcg.yml": edited}), "check", expect=1)
    assert "sign-off-missing" in rules(found)
    assert "guard-lowered" in rules(found, "warning")


def test_a_fault_in_the_base_branchs_other_settings_hides_no_subscriber(tmp_path, app):
    make_reader(tmp_path)
    commit_all(write_files(app, {"dcg.yml": settings("app", "chekc: {}\n")}))
    on_branch(app, DROPPED | {"dcg.yml": settings("app")})
    assert "affects: reader" in dcg(app, "check", expect=1).stdout


def test_a_branch_cannot_send_the_gate_to_a_hub(tmp_path):
    app = make_app(tmp_path, files={"dcg.yml": "{}"}, publish=False)
    extends = f"policy: {{extends: 'hub:policies/p.yml@{'a' * 40}'}}"
    text = dcg(on_branch(app, {"dcg.yml": settings("app", extends)}), "check").stdout
    assert "once the base branch names it" in text


@pytest.mark.parametrize("options", [[], ["--warn-only"], ["--contracts-only"]])
def test_a_hub_that_cannot_be_reached_is_never_a_pass(hub, app, options):
    hub.rename(hub.with_name("gone"))
    failed = dcg(on_branch(app, {"README.md": "Hello"}), "check", *options, expect=2)
    assert "cannot be reached" in failed.stderr and "--cached-hub" in failed.stderr
    assert failed.stdout == ""


def test_the_cached_copy_is_used_only_when_asked_for(tmp_path, hub, asked, monkeypatch):
    hub.rename(hub.with_name("gone"))
    text = dcg(asked[0], "check", "--cached-hub", expect=1).stdout
    assert "affects: reader" in text and "The hub was not asked" in text
    assert "may be missing" in dcg(asked[0], "status").stderr
    dcg(asked[0], "impact", "orders", expect=2)
    monkeypatch.setenv("DCG_CACHE_DIR", str(tmp_path / "empty"))
    assert "no cached copy" in dcg(asked[0], "check", "--cached-hub", expect=2).stderr


def test_a_password_in_the_address_is_not_shown(tmp_path):
    text = f"hub: {{url: 'file://me:secret@{tmp_path}/no.git', project: app}}"
    app = make_app(tmp_path, files={"dcg.yml": text}, publish=False)
    assert "secret" not in dcg(app, "check", expect=2).output


READS = "projects/reader/reads/app.json"


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff{",
        b"[" * 100_000,
        b'{"format": 2, "reads": []}',
        b'{"format": 1, "reads": [{"model": "../../../etc/passwd"}]}',
        b'{"format": 1, "reads": [{"model": "orders\\n"}]}',
        b'{"format": 1, "reads": [{"model": "orders", "needs": {"freshness": "soon"}}]}',
    ],
    ids=["empty", "binary", "deep", "newer", "path", "line-break", "need"],
)
def test_a_subscription_that_cannot_be_read_is_never_a_pass(hub, app, content):
    edit_hub(hub, {READS: content})
    assert f"hub:{READS}" in dcg(app, "check", expect=2).stderr


def test_a_link_in_the_hub_is_not_followed(tmp_path, hub, app):
    make_reader(tmp_path)
    outside = write_files(tmp_path, {"outside.json": '{"format": 1}'}) / "outside.json"
    edit_hub(hub, {READS: None}, links={READS: outside})
    assert "damaged" in dcg(app, "check", expect=2).stderr


def test_another_pairs_damaged_file_does_not_stop_the_gate(tmp_path, hub, app):
    edit_hub(
        hub, {"projects/a/reads/b.json": "{", "projects/b/tables.json": "{", "projects/x y/z": ""}
    )
    dcg(app, "check")
    damaged = report(app, "audit", "--hub", "--strict", expect=1)["damaged"]
    assert sorted(row["file"] for row in damaged) == [
        "hub:projects/a/reads/b.json",
        "hub:projects/b/tables.json",
    ]


def test_a_subscribers_words_stay_text_in_a_report(tmp_path, hub, app):
    make_reader(tmp_path)
    team = "<b>x</b>\n::error::y \x1b[2J @all"
    edit_hub(hub, {"projects/reader/project.json": json.dumps({"format": 1, "team": team})})
    for kind in ("text", "markdown", "github"):
        text = dcg(on_branch(app, DROPPED), "check", "--format", kind, expect=1).stdout
        assert "\x1b" not in text and "\n::error::y" not in text
        assert kind != "markdown" or ("<b>x" not in text and "@all" not in text)


@pytest.mark.parametrize(("pin", "exit_code"), [("", 1), (", v=1", 0)])
def test_a_cross_project_ref_with_no_version_follows_a_promotion(tmp_path, hub, pin, exit_code):
    files = {
        "models/orders.sql": "select 1::bigint as id, 1::decimal(12, 2) as total, 'a' as note",
        "contracts/orders.yaml": contract(keys="in_place: true"),
    }
    shop = make_dbt_reader(tmp_path, "shop", files)
    dcg(shop, "generate", "--no-proof")
    release(shop, {})
    dcg(on_branch(shop, {}), "migrate", "orders", "--rename", "note=remark", "--no-proof")
    assert report(shop, "check", "--contracts-only", expect=0)["guarded"] == 2
    git(shop, "checkout", "--quiet", "main")
    release(shop, {})
    model = {"models/notes.sql": f"select note from {{{{ ref('shop', 'orders'{pin}) }}}}"}
    finance = make_dbt_reader(tmp_path, "finance", model)
    assert "reads note." in dcg(finance, "hub", "subscribe", "shop/orders").stdout
    promoted = dcg(shop, "promote", "orders", "--no-proof", expect=exit_code)
    assert ("stay on orders.v1" in promoted.output) is bool(pin)
    assert "finance" in dcg(shop, "retire", "orders.v1", "--today", "2099-01-01", expect=1).output


def test_a_new_column_blocks_if_a_subscribers_contract_would_refuse_it(tmp_path, app):
    star = "select * from {{ source('app', 'orders') }}"
    files = {"models/copy.sql": star, "models/loose.sql": star}
    mid = make_dbt_reader(tmp_path, "mid", files | {"contracts/c.yaml": contract("copy", keys="")})
    dcg(mid, "hub", "subscribe", "app/orders")
    dcg(mid, "generate", "--no-proof")
    release(mid, {})
    wider = {"contracts/orders.yaml": contract(version="1.1.0", extra="type: text")}
    (found,) = (
        one
        for one in report(on_branch(app, wider), "check", expect=1)["findings"]
        if one["severity"] == "error"
    )
    assert found["message"].endswith("the enforced contract of mid.copy.v1")
    write_files(mid, {"models/copy.sql": star.replace("*", "id, total, note")})
    dcg(mid, "hub", "subscribe", "app/orders")
    dcg(app, "check", expect=1)  # that edit is not merged
    git(mid, "checkout", "--quiet", ".")
    dcg(mid, "approve", found["fingerprint"], "--reason", "We will add it")
    dcg(app, "check")
    git(app, "checkout", "--quiet", "main")
    release(app, {})
    assert rules(report(mid, "hub", "pull", expect=1)) == ["column-added"]


@pytest.mark.parametrize("model", ["later", "ids"])
def test_an_approval_says_nothing_of_a_read_that_began_after_it(tmp_path, app, mid, model):
    release(mid, {"models/ids.sql": "select id from {{ source('app', 'orders') }}"})
    release(app, {"dcg.yml": settings("app", SIGN_OFF)})
    (waiting,) = report(on_branch(app, DROPPED), "check", expect=1)["sign_offs"]
    dcg(mid, "approve", waiting["fingerprint"], "--reason", "Fine")
    dcg(app, "check")
    release(mid, {f"models/{model}.sql": "select note from {{ source('app', 'orders') }}"})
    assert "sign-off-missing" in rules(report(app, "check", expect=1))
    dcg(mid, "approve", waiting["fingerprint"], "--reason", "Fine")
    dcg(app, "check")


def test_a_version_that_the_hub_has_cannot_be_given_other_content(app):
    release(app, {"contracts/orders.yaml": contract(version="1.1.0", extra="type: text")})
    release(app, {"contracts/orders.yaml": contract()})
    for version in ("1.0.0", "1.1.0"):
        on_branch(app, {"contracts/orders.yaml": contract(version=version, other="type: text")})
        assert rules(report(app, "check", expect=1)) == ["version-published"]
    for text in (contract(version="1.1.0", extra="type: text"), f"# Ours.\n{contract()}"):
        dcg(on_branch(app, {"contracts/orders.yaml": text}), "check")


def test_a_branch_without_the_setting_still_has_the_base_branchs_subscribers(tmp_path, app):
    make_reader(tmp_path)
    assert "reader" in dcg(on_branch(app, {"dcg.yml": "{}"}), "impact", "orders").stdout


def test_a_column_that_only_a_migration_adds_can_be_refused_too(tmp_path, hub):
    tie = "databases: [{migrations: db, contracts: contracts}]"
    app = make_app(tmp_path, more=tie, files={"db/1.sql": MIGRATION})
    on_branch(app, {"db/2.sql": "alter table orders add column extra text;"})
    assert report(app, "check", expect=0)["findings"] == []
    files = {
        "models/copy.sql": "select * from {{ source('app', 'orders') }}",
        "contracts/c.yaml": contract("copy", keys=""),
    }
    dcg(make_dbt_reader(tmp_path, "mid", files), "hub", "subscribe", "app/orders")
    (found,) = report(app, "check", expect=1)["findings"]
    assert (found["rule"], found["file"]) == ("column-refused", "db/2.sql")


def test_a_server_is_the_address_of_a_table_that_nothing_else_places(tmp_path, hub):
    served = contract() + "servers: {prod: {type: postgres, database: app, schema: raw}}\n"
    app = make_app(tmp_path, files={"contracts/orders.yaml": served})
    on_branch(app, {"contracts/orders.yaml": served.replace("raw", "new")})
    dcg(app, "check")
    make_reader(tmp_path)
    text = dcg(app, "check", expect=1).stdout
    assert "error[table-moved]" in text and "affects: reader" in text and "migrate" not in text
