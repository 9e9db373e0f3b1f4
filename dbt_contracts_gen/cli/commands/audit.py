from datetime import date
from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dcg audit
  dcg audit --hub
  dcg audit --manifest target --format markdown
"""


@click.command(epilog=EXAMPLES)
@click.option("--manifest", type=options.PATH, help="Use this manifest. Default: run `dbt parse`.")
@click.option("--strict", is_flag=True, help="Exit with 1 if there is anything to look at.")
@click.option("--hub", is_flag=True, help="Audit every project in the hub instead.")
@options.cached_hub
@options.project_dir
@options.today
@options.output_format("text", "json", "markdown")
def command(
    manifest: Path | None,
    strict: bool,
    hub: bool,
    cached_hub: bool,
    project_dir: Path | None,
    today: date,
    output_format: str,
) -> None:
    """List gaps in contract coverage, and every exception.

    Shows published models with no contract, contracts that nobody needs, service levels with no
    test, overdue versions, shortfalls from policy, and each waiver and approval with its commit.
    """
    from dbt_contracts_gen.cli.changes import print_notes
    from dbt_contracts_gen.commands.audit import audit
    from dbt_contracts_gen.commands.hub.whole import audit_hub, clone_of_hub
    from dbt_contracts_gen.project.selection import project_for_manifest
    from dbt_contracts_gen.reports.audit import render_audit

    if hub and manifest:
        raise click.UsageError("--hub reads no manifest")
    if hub or (clone_of_hub(project_dir) and not manifest):
        found, notes = audit_hub(project_dir, today, cached_hub=cached_hub)
    else:
        project = project_for_manifest(project_dir, manifest, cached_hub=cached_hub)
        found, notes = audit(project, today), project.hub_notes
    print_notes(notes)
    click.echo(render_audit(found, output_format), nl=False)
    if strict and found.faults:
        raise click.exceptions.Exit(1)
