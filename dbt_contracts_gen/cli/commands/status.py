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
@options.cached_hub
@options.today
@options.project_dir
def command(
    models: tuple[str, ...],
    output_format: str,
    manifest: Path | None,
    cached_hub: bool,
    today: date,
    project_dir: Path | None,
) -> None:
    """Show each version, its deprecation date, and who still reads it."""
    from dbt_contracts_gen.cli.changes import print_notes
    from dbt_contracts_gen.commands.status import status
    from dbt_contracts_gen.project.project import Project
    from dbt_contracts_gen.reports.timeline import render_status

    rows, notes = status(
        Project.open_any(project_dir, manifest_file=manifest, cached_hub=cached_hub), models, today
    )
    print_notes(notes)
    text = render_status(rows, output_format, today)
    # As bytes, so that Windows leaves a calendar's line ends as they are.
    click.echo(text.encode() if output_format == "ics" else text, nl=False)
