"""The manual's commands run, and its links lead somewhere."""

import os
import re
import shlex
import subprocess

import click
import pytest

from dbt_contracts_gen.cli.main import cli
from tests.support.projects import REPOSITORY, dcg, write_files

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/**/*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```(?:{language})\n(.*?)^```$", page.read_text("utf-8"))


@pytest.mark.parametrize("name", ["tutorial.md", "hub-tutorial.md"])
def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path, name):
    page = REPOSITORY / "docs" / name
    script = "".join(blocks(page, "bash"))
    script = re.sub(r"(?m)^(.*)  # exits (\d)$", r"s=0; \1 || s=$?; test $s = \2", script)
    run = subprocess.run(["bash", "-e", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-3000:] + run.stderr[-3000:]
    for line in "".join(blocks(page, "text")).splitlines():
        assert line.strip() in run.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_documented_command_has_the_options_shown(page):
    text = "".join(blocks(page, "bash|sh|console|text|yaml")).replace("\\\n", " ")
    for line in re.findall(r"(?m)(?:^\s*(?:\$ |- )?|&& |run: )dcg ([a-z][^\n#|>&]*)", text):
        words = shlex.split(line) if line.count('"') % 2 == 0 else line.split()
        command, context = cli, click.Context(cli, **cli.context_settings)
        while isinstance(command, click.Group) and words and words[0][0].islower():
            command = command.get_command(context, words.pop(0))
            assert command is not None, line
        known = {name for p in command.get_params(context) for name in (*p.opts, *p.secondary_opts)}
        used = {word.partition("=")[0] for word in words if word.startswith("--")}
        assert used <= known | {"--help"}, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    prose = re.sub(r"(?ms)^```.*?^```$", "", page.read_text("utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)$", target.read_text("utf-8"))
            assert anchor in (re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    paths = (page.relative_to(REPOSITORY).as_posix() for page in PAGES[1:])
    assert [path for path in paths if f"({path})" not in readme] == []


def test_the_example_contract_is_valid(tmp_path):
    example = blocks(REPOSITORY / "docs/contracts.md", "yaml")[0]
    assert "no findings" in dcg(write_files(tmp_path, {"contracts/c.yaml": example}), "lint").stdout


def test_the_shell_completes_commands_and_options():
    def complete(words):
        asked = {"_DCG_COMPLETE": "bash_complete", "COMP_WORDS": words}
        asked["COMP_CWORD"] = str(len(words.split()) - 1)
        return subprocess.check_output(["dcg"], env=os.environ | asked, text=True).split()

    assert complete("dcg mig") == ["plain,migrate"]
    assert "plain,--base-manifest" in complete("dcg check --base")
