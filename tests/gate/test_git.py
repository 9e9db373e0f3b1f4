"""Finding the base in real repositories."""

import pytest

from tests.gate.contracts import FILE, contract, on_a_branch
from tests.gate.dbt_projects import checked, rules_in
from tests.support.projects import commit_all, dcg, git, write_files

ONLY = "--contracts-only"
BREAK = {FILE: contract(amount=None)}


@pytest.fixture
def origin(tmp_path):
    """A branch with a break, behind a main that has since gained a column."""
    root = on_a_branch(tmp_path / "origin")
    commit_all(write_files(root, BREAK))
    git(root, "checkout", "--quiet", "main")
    commit_all(write_files(root, {FILE: contract(model={"fields": {"new": {"type": "date"}}})}))
    git(root, "checkout", "--quiet", "change")
    return root


def removed_columns(report):
    return [f["column"] for f in report["findings"] if f["rule"] == "column-removed"]


def clone(origin, *options):
    git(origin.parent, "clone", "--quiet", *options, origin.as_uri(), "clone")
    return origin.parent / "clone"


def test_what_main_gained_since_is_not_a_removal(origin):
    assert removed_columns(checked(origin, ONLY, "--base=main")) == ["amount"]


def test_detached_head_with_only_a_remote_base(origin):
    root = clone(origin)
    git(root, "checkout", "--quiet", "--detach")
    assert removed_columns(checked(root, ONLY, "--base=main")) == ["amount"]


@pytest.mark.parametrize("variable", ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"])
def test_base_comes_from_ci(origin, monkeypatch, variable):
    git(origin, "branch", "release")
    monkeypatch.setenv(variable, "release")
    checked(origin, ONLY, expect=0)
    checked(origin, ONLY, "--base=main", expect=1)


@pytest.mark.parametrize("branches", ["--single-branch", "--no-single-branch"])
def test_shallow_clone_gets_a_fix_that_works(origin, branches):
    root = clone(origin, "--depth=1", branches)
    error = dcg(root, "check", ONLY, "--base=main", expect=2).stderr
    git(root, *(word.strip("'") for word in error.split("`git ")[1].split("`")[0].split()))
    assert removed_columns(checked(root, ONLY, "--base=main")) == ["amount"]


@pytest.mark.parametrize("ref", ["nowhere", "--output=stolen", "", "main:contracts"])
def test_a_base_that_is_no_commit_is_an_error(origin, ref):
    assert "--base" in dcg(origin, "check", ONLY, f"--base={ref}", expect=2).stderr
    assert git(origin, "status", "--porcelain") == ""


def test_unrelated_history_is_an_error(origin):
    git(origin, "checkout", "--quiet", "--orphan", "alone")
    commit_all(origin)
    assert "shares no history" in dcg(origin, "check", ONLY, "--base=main", expect=2).stderr


def test_outside_git_is_an_error(tmp_path):
    assert "git checkout" in dcg(write_files(tmp_path, BREAK), "check", ONLY, expect=2).stderr


def test_first_commit_passes(tmp_path):
    git(write_files(tmp_path, BREAK), "init", "--quiet")
    assert rules_in(checked(tmp_path, ONLY, expect=0)) == ["model-added"]


def test_merging_main_in_does_not_blame_the_branch_for_main_s_break(tmp_path):
    root = on_a_branch(tmp_path)
    commit_all(write_files(root, {"notes.txt": "mine"}))
    git(root, "checkout", "--quiet", "main")
    commit_all(write_files(root, BREAK))
    git(root, "checkout", "--quiet", "change")
    git(root, "merge", "--quiet", "--no-commit", "main")
    assert checked(root, ONLY, expect=0)["findings"] == []


def test_project_in_a_subfolder_that_moves(tmp_path):
    files = {"dbt_project.yml": "name: shop", FILE: contract()}
    write_files(tmp_path / "old place", files)
    commit_all(tmp_path)
    project = (tmp_path / "old place").rename(tmp_path / "données dbt")
    assert checked(project, ONLY, expect=0)["findings"] == []
    write_files(project, BREAK)
    annotations = dcg(tmp_path, "check", ONLY, "--format=github", expect=1).stdout
    assert "::error file=données dbt/contracts/orders.yaml,line=" in annotations


def test_contracts_behind_a_link_are_guarded(tmp_path):
    write_files(tmp_path, {"shared/orders.yaml": contract()})
    (tmp_path / "contracts").symlink_to("shared")
    commit_all(tmp_path)
    write_files(tmp_path, {"shared/orders.yaml": contract(amount=None)})
    assert removed_columns(checked(tmp_path, ONLY)) == ["amount"]


def test_contracts_outside_the_project_s_folder_are_guarded(tmp_path):
    files = {"dbt/dbt_project.yml": "name: shop", "dbt/dcg.yml": "contracts: ../contracts"}
    write_files(on_a_branch(tmp_path, files), BREAK)
    assert removed_columns(checked(tmp_path / "dbt", ONLY)) == ["amount"]


def test_a_run_that_guards_nothing_says_so(tmp_path):
    commit_all(write_files(tmp_path, {"dbt_project.yml": "name: shop", "models/a.sql": "select 1"}))
    for options in ([], [ONLY]):
        assert "No model is guarded" in dcg(tmp_path, "check", *options).stdout
