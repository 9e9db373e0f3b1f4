"""Each format says the same, and a user's words stay words."""

import json
import re
from xml.etree import ElementTree

import pytest

from dbt_contracts_gen.model.finding import Finding, Severity
from dbt_contracts_gen.model.report import Report
from dbt_contracts_gen.reports import render
from tests.gate.contracts import FILE, contract, on_a_branch
from tests.support.projects import dcg, write_files

HOSTILE = (
    "<img src=x> @team [a](http://b.example) ` **c** #1\n::error::d\r##[error]e \x1b[2J ]]> %0A"
)
FORMATS = ("text", "json", "markdown", "github", "sarif", "junit", "gitlab")


def hostile_reports(root):
    """The words stand in a description, an allowed value, a column's name and an owner."""
    old = {"type": "text", "enum": ["a"], "description": "Plain"}
    on_a_branch(root, {FILE: contract(amount=old, model={"fields": {"<b>@x": {"type": "int"}}})})
    new = old | {"enum": ["a", HOSTILE], "description": HOSTILE}
    write_files(root, {FILE: contract(amount=new, info={"owner": HOSTILE})})
    outputs = [word for name in FORMATS for word in ("--output", name, f"report.{name}")]
    dcg(root, "check", "--contracts-only", *outputs, expect=1)
    return {name: (root / f"report.{name}").read_text("utf-8") for name in FORMATS}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    return hostile_reports(tmp_path_factory.mktemp("hostile"))


def test_every_format_has_every_finding(reports):
    found = json.loads(reports["json"])["findings"]
    rules = [finding["rule"] for finding in found]
    assert {"column-removed", "allowed-value-added", "owner-changed"} <= set(rules)
    assert any(HOSTILE in finding["message"] for finding in found)
    assert re.findall(r"(?m)^\S+: \w+\[([\w-]+)\]$", reports["text"]) == rules
    assert re.findall(r"(?m)^- `([\w-]+)`", reports["markdown"]) == rules
    assert (
        re.findall(r"(?m)^::\w+ file=[^,]+,line=\d+,title=([\w-]+)::", reports["github"]) == rules
    )
    assert [r["ruleId"] for r in json.loads(reports["sarif"])["runs"][0]["results"]] == rules
    assert [issue["check_name"] for issue in json.loads(reports["gitlab"])] == rules
    cases = list(ElementTree.fromstring(reports["junit"]).iter("testcase"))
    assert [case.find("failure") is not None for case in cases] == [
        f["severity"] == "error" for f in found
    ]


@pytest.mark.parametrize("name", FORMATS)
def test_no_text_becomes_a_command(reports, name):
    lines = re.split(r"[\r\n]", reports[name])
    assert not [line for line in lines if re.match(r"\s*::(?!\w+ file=)", line)]
    assert "##[" not in reports[name]
    assert "\x1b" not in reports[name]


def test_no_text_becomes_markup(reports):
    assert reports["markdown"].startswith("## Blocked")
    prose = re.sub(r"(?<!\\)`[^`\n]*`|</?(details|summary|sub)>", "", reports["markdown"])
    assert not re.search(r"<|@\w|(?<!&)#\d|://|(?<!\\)[*\[]", prose)
    assert "%250A" in reports["github"]


def test_a_comment_fits_github_s_limit():
    many = [Finding("r", Severity.ERROR, "é" * 5_000, "h", model=f"m{n}") for n in range(500)]
    text = render(Report("check", tuple(many)), "markdown")
    assert len(text.encode()) < 65_000
    assert f"Not shown: {500 - text.count('- `r`')} findings" in text


def test_github_format_writes_the_job_summary(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    dcg(on_a_branch(tmp_path), "check", "--contracts-only", "--format=github")
    assert (tmp_path / "summary.md").read_text().startswith("## Passed")
