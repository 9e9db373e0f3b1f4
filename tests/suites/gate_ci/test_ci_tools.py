import re
import shutil
import subprocess

import pytest

from tests.gate.contracts import FILE, contract, on_a_branch
from tests.gate.test_reports import hostile_reports
from tests.support.projects import EMPTY_PROJECT, REPOSITORY, commit_all, dcg, git, write_files

TOOLS = REPOSITORY / ".suites/gate_ci"
PACKAGE = (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE")
RENDER = """
import cmarkgfm, sys
text = open(sys.argv[1], encoding="utf-8").read()
print(cmarkgfm.github_flavored_markdown_to_html(text, cmarkgfm.Options.CMARK_OPT_UNSAFE))
"""


def run(root, *command, expect=0):
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert done.returncode == expect, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    root = tmp_path_factory.mktemp("reports")
    hostile_reports(root)
    git(root, "restore", FILE)
    dcg(
        root,
        "check",
        "--contracts-only",
        "--output",
        "sarif",
        "empty.sarif",
        "--output",
        "junit",
        "empty.junit",
    )
    dcg(
        write_files(root, {FILE: contract()}),
        "waive",
        "allowed-values-dropped",
        "--reason=[a](b)",
        "--contracts-only",
    )
    dcg(root, "check", "--contracts-only", "--output", "sarif", "waived.sarif", expect=1)
    return root


def test_sarif_is_valid(reports):
    files = sorted(reports.glob("*.sarif"))
    assert len(files) == 3
    run(
        reports,
        "check-jsonschema",
        "--regex-variant=python",
        "--schemafile",
        TOOLS / "sarif.json",
        *files,
    )


def test_junit_is_valid(reports):
    run(
        reports,
        "xmlschema-validate",
        "--schema",
        TOOLS / "junit.xsd",
        "report.junit",
        "empty.junit",
    )


def test_github_s_own_renderer_makes_no_markup_of_a_user_s_words(reports):
    html = run(reports, TOOLS / "bin/python", "-c", RENDER, "report.markdown")
    assert set(re.findall(r"<(\w+)", html)) <= {
        "h2",
        "h3",
        "ul",
        "li",
        "p",
        "code",
        "sub",
        "details",
        "summary",
    }
    assert "&lt;img src=x&gt;" in html


def test_the_action_and_the_gitlab_job_fit_their_schemas():
    for schema, file in (("github-actions", "action.yml"), ("gitlab-ci", "ci/gitlab-ci.yml")):
        run(REPOSITORY, "check-jsonschema", f"--builtin-schema=vendor.{schema}", file)


def test_the_workflow_passes_actionlint_with_our_action(tmp_path):
    workflow = (REPOSITORY / "ci/github-workflow.yml").read_text()
    local = re.sub(r"your-org/.*", "./gate\n        with: {warn-only: true}", workflow)
    action = (REPOSITORY / "action.yml").read_text()
    files = {
        ".github/workflows/a.yml": workflow,
        ".github/workflows/b.yml": local,
        "gate/action.yml": action,
    }
    commit_all(write_files(tmp_path, files))
    run(tmp_path, "actionlint")
    write_files(tmp_path, {".github/workflows/b.yml": local.replace("warn-only", "warn")})
    assert 'input "warn" is not defined' in run(tmp_path, "actionlint", expect=1)


def test_the_hooks_run_under_pre_commit(tmp_path, monkeypatch):
    hooks = tmp_path / "hooks"
    for folder in ("dbt_contracts_gen", "templates"):
        shutil.copytree(REPOSITORY / folder, hooks / folder, ignore=shutil.ignore_patterns("*.pyc"))
    commit_all(write_files(hooks, {name: (REPOSITORY / name).read_bytes() for name in PACKAGE}))
    root = on_a_branch(tmp_path / "project", EMPTY_PROJECT)
    dcg(write_files(root, {FILE: contract(amount=None)}), "generate")
    git(root, "add", ".")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "home"))
    output = run(root, "pre-commit", "try-repo", hooks, expect=1)
    assert re.findall(r"(?m)^dcg .*?(\w+)$", output) == ["Failed", "Passed", "Passed"]
    assert "orders.v1.amount was removed" in output
