"""How the commands that judge print their report and end."""

import os
import re
from typing import TYPE_CHECKING, NoReturn

import click

from dbt_contracts_gen.cli.options import output_format

if TYPE_CHECKING:
    from dbt_contracts_gen.model.report import Report

FORMATS = ("text", "json", "markdown", "github", "sarif", "junit", "gitlab")
report_format = output_format(*FORMATS)

_COLOURS = {"error": "red", "block": "red", "warning": "yellow", "pass": "green"}
_LEVEL = r"(?m)^(?:\S.*: )?(error|warning)(?=\[[\w-]+\](?: |$))|^(block|pass)(?=: )"


def finish(report: "Report", chosen_format: str, *, is_whole: bool = True) -> NoReturn:
    from dbt_contracts_gen.reports import render

    text = render(report, chosen_format)
    if chosen_format == "text" and not os.environ.get("NO_COLOR"):
        text = re.sub(_LEVEL, _coloured, text)
    click.echo(text, nl=False)
    if chosen_format == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with open(summary, "a", encoding="utf-8") as file:
            file.write(render(report, "markdown"))
    raise click.exceptions.Exit(int(report.blocks) if is_whole else 2)


def _coloured(match: re.Match[str]) -> str:
    word = match[1] or match[2]
    return match[0].removesuffix(word) + click.style(word, fg=_COLOURS[word], bold=True)
