from typing import Any

import click

from dbt_contracts_gen.cli.check_options import what_to_compare
from dbt_contracts_gen.cli.options import PATH
from dbt_contracts_gen.cli.reporting import FORMATS, finish, report_format

_EXAMPLES = """\b
Examples:
  dcg check --base main
  dcg check --base main --examples
  dcg check --contracts-only
  dcg check --base-manifest prod/manifest.json --head-manifest target --format json
  dcg check --format github --output sarif dcg.sarif --output markdown comment.md
"""


@click.command("check", epilog=_EXAMPLES)
@what_to_compare
@click.option("--warn-only", is_flag=True, help="Block only for a policy that uses `extends`.")
@click.option(
    "--examples", is_flag=True, help="Look for rows that show each change to SQL. Needs DuckDB."
)
@click.option("--verbose", is_flag=True, help="Show every finding in full, however long that is.")
@report_format
@click.option(
    "--output",
    "outputs",
    type=(click.Choice(FORMATS), PATH),
    multiple=True,
    metavar="FORMAT FILE",
    help="Also write the report to a file. May be repeated.",
)
def command(output_format: str, outputs: Any, verbose: bool, **request: Any) -> None:
    """Block a breaking change that has no new version.

    Compares the contracts and the dbt project with the base branch. Uncommitted edits count.
    """
    from dbt_contracts_gen.gate.pipeline import check
    from dbt_contracts_gen.gate.request import CheckRequest
    from dbt_contracts_gen.model.records import replace
    from dbt_contracts_gen.reports import render

    report = replace(check(CheckRequest(**request)).report, is_brief=not verbose)
    for file_format, file in outputs:
        file.write_text(render(report, file_format), "utf-8")
    finish(report, output_format)
