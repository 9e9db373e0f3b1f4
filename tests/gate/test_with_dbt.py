"""The whole gate with real dbt: drift, faults, the cache and what it leaves behind."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.gate.contracts import FILE, contract
from tests.gate.dbt_projects import checked, model_files, rules_in
from tests.support.projects import (
    commit_all,
    copy_sample,
    dcg,
    git,
    make_project,
    snapshot,
    write_files,
)

TODAY = "--today=2026-01-01"


def replace_in(file, old, new):
    text = file.read_text("utf-8")
    assert old in text
    file.write_text(text.replace(old, new), "utf-8")


@pytest.fixture
def sample(tmp_path):
    commit_all(copy_sample(tmp_path))
    return tmp_path


@pytest.fixture
def dropped(tmp_path):
    root = make_project(tmp_path / "project", model_files("orders", {}))
    commit_all(root)
    return write_files(root, model_files("orders", {"note": None}))


def test_generated_sample_has_no_drift_against_a_base_with_no_project(tmp_path):
    commit_all(write_files(tmp_path, {"README.md": "Soon."}))
    report = checked(copy_sample(tmp_path / "dbt"), TODAY, expect=0)
    assert set(rules_in(report)) >= {"model-added"}
    assert report["guarded"] >= 4


def test_break_is_told_once_at_the_contract_and_nothing_is_touched(sample):
    file = sample / "contracts/claims_v2.yaml"
    replace_in(file, "      service_date:", "      treated_on:")
    replace_in(file, "        minimum: 0\n", "")
    dcg(sample, "generate")
    write_files(sample, {"target/manifest.json": "mine"})
    before, index = snapshot(sample), (sample / ".git/index").read_bytes()
    report = checked(sample, TODAY, expect=1)
    ours = [f for f in report["findings"] if f["file"].startswith(("contracts/", "models/"))]
    assert sorted(f["rule"] for f in ours if f["severity"] == "error") == [
        "column-renamed",
        "major-bump-missing",
        "range-loosened",
    ]
    (renamed,) = (f for f in ours if f["rule"] == "column-renamed")
    assert file.read_text().splitlines()[renamed["line"] - 1] == "      treated_on:"
    assert (snapshot(sample), (sample / ".git/index").read_bytes()) == (before, index)


def test_drift_of_either_side_blocks(sample):
    replace_in(sample / "contracts/claims_v2.yaml", "[paid, ", "[paid, void, ")
    replace_in(sample / "models/marts/orders.yml", "enforced: true", "enforced: false")
    keys = "latest: true\n        alias: claims\n        access: protected"
    replace_in(sample / "contracts/claims_v2.yaml", "latest: true", keys)
    found = checked(sample, TODAY, expect=1)["findings"]
    drift = {
        f["model"]: [line["text"] for line in f["details"] if line["label"] == "differs"]
        for f in found
        if f["rule"] == "contract-drift"
    }
    assert drift == {
        "fct_claims": [
            "the table is fct_claims_v2 in dbt, and claims in the contract",
            "the access is public in dbt, and protected in the contract",
            "dbt does not allow all the contract's values in status",
        ],
        "orders": ["enforcement is off in dbt, and on in the contract"],
    }


def test_adopting_hand_written_models_and_sources_shows_no_break_and_no_drift(tmp_path):
    own = {
        "id": {"data_tests": ["unique", "not_null"]},
        "note": {
            "name": "amount",
            "data_type": "bigint",
            "data_tests": [{"accepted_values": {"arguments": {"values": [1]}}}],
        },
    }
    commit_all(make_project(tmp_path, model_files("orders", own)))
    awkward = {"type": "text", "enum": ["it's", "{{ x }}", "ref('a')"], "pattern": "^\\d{{2}}#}$"}
    rules = [{"expression": "note <> '{% raw %}'"}]
    model = {
        "fields": {"note": awkward, "Order": {"type": "decimal"}},
        "config": {"dbt": {"rules": rules}},
    }
    source = {
        "raw_orders": {
            "config": {"dbt": {"source": "shop"}},
            "fields": {"id": {"type": "int", "required": True}},
        }
    }
    write_files(tmp_path, {FILE: contract(amount={"enum": [1, 2]}, model=model, models=source)})
    dcg(tmp_path, "generate")
    assert rules_in(checked(tmp_path), "error") == []


def test_no_credentials_are_needed_and_warnings_do_not_stop_the_parse(tmp_path, monkeypatch):
    output = {"type": "postgres", "host": "{{ env_var('H') }}", "port": "{{ env_var('P') | int }}"}
    files = {
        "profiles.yml": json.dumps({"shop": {"target": "ci", "outputs": {"ci": output}}}),
        "dbt_project.yml": "name: shop\nprofile: shop\nflags:\n  warn_error: true\n",
    }
    overdue = {"deprecation_date": "2020-01-01"}
    commit_all(make_project(tmp_path, files | model_files("orders", overdue)))
    write_files(tmp_path, model_files("orders", overdue | {"note": None}))
    monkeypatch.setenv("DBT_WARN_ERROR", "true")
    assert rules_in(checked(tmp_path, expect=1)) == ["column-removed", "version-overdue"]


def test_parse_error_has_dbt_s_words(dropped):
    write_files(dropped, {"models/bad.sql": "select * from {{ ref('nothing') }}"})
    error = dcg(dropped, "check", expect=2).stderr
    assert "could not parse the working tree" in error
    assert "models/bad.sql" in error


def test_missing_packages_and_missing_dbt_have_their_fix(dropped, monkeypatch):
    monkeypatch.setenv("DCG_DBT", "/nowhere/dbt")
    assert "install dbt" in dcg(dropped, "check", expect=2).stderr
    write_files(dropped, {"packages.yml": "packages: [{package: a/b, version: 1.0.0}]"})
    assert "run `dbt deps`" in dcg(dropped, "check", expect=2).stderr


def test_an_unrelated_change_needs_no_dbt(dropped, monkeypatch):
    git(dropped, "restore", ".")
    write_files(dropped, {"README.md": "Hello", "tools/job.py": "", ".github/ci.yml": "on: push"})
    monkeypatch.setenv("DCG_DBT", "/nowhere/dbt")
    assert checked(dropped, expect=0)["findings"] == []


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_two_runs_at_once_that_are_stopped_leave_nothing_behind(dropped, tmp_path, stop):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    environment = os.environ | {"TMPDIR": str(scratch), "DCG_CACHE_DIR": str(tmp_path / "cache")}

    def listen():  # a shell's background job starts with Ctrl-C ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    runs = [
        subprocess.Popen(["dcg", "check"], cwd=dropped, env=environment, preexec_fn=listen)
        for _ in range(2)
    ]
    while len(list(scratch.glob("*/output"))) < 4 and all(run.poll() is None for run in runs):
        time.sleep(0.02)
    time.sleep(0.2)
    for run in runs:
        run.send_signal(stop)
    assert [run.wait() for run in runs] == [130, 130]
    assert list(scratch.iterdir()) == []
    assert len(git(dropped, "worktree", "list").splitlines()) == 1
