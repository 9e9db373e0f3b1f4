from datetime import date
from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dcg audit
  dcg audit --manifest target --format markdown
"""


@click.command(epilog=EXAMPLES)
@click.option("--manifest", type=options.PATH, help="Use this manifest. Default: run `dbt parse`.")
@click.option("--strict", is_flag=True, help="Exit with 1 if there is anything to look at.")
@options.project_dir
@options.today
@options.output_format("text", "json", "markdown")
def command(
    manifest: Path | None, strict: bool, project_dir: Path | None, today: date, output_format: str
) -> None:
    """List gaps in contract coverage, and every exception.

    Shows published models with no contract, contracts that nobody needs, service levels with no
    test, overdue versions, shortfalls from policy, and each waiver and approval with its commit.
    """
    from dbt_contracts_gen.commands.audit import audit
    from dbt_contracts_gen.reports.audit import render_audit

    found = audit(project_dir, manifest, today)
    click.echo(render_audit(found, output_format), nl=False)
    if strict and found.faults:
        raise click.exceptions.Exit(1)
