from datetime import date
from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dcg status
  dcg status fct_claims --format json
  dcg status --format ics > deprecations.ics
"""


@click.command("status", epilog=EXAMPLES)
@click.argument("models", nargs=-1, metavar="[MODEL]...")
@options.output_format("text", "json", "ics")
@options.manifest
@options.today
@options.project_dir
def command(
    models: tuple[str, ...],
    output_format: str,
    manifest: Path | None,
    today: date,
    project_dir: Path | None,
) -> None:
    """Show each version, its deprecation date, and who still reads it."""
    from dbt_contracts_gen.commands.status import status
    from dbt_contracts_gen.project.project import Project
    from dbt_contracts_gen.reports.escaping import one_line
    from dbt_contracts_gen.reports.timeline import render_status

    rows, notes = status(Project.open(project_dir, manifest_file=manifest), models, today)
    for note in notes:
        click.echo(f"note: {one_line(note)}", err=True)
    text = render_status(rows, output_format, today)
    # As bytes, so that Windows leaves a calendar's line ends as they are.
    click.echo(text.encode() if output_format == "ics" else text, nl=False)
