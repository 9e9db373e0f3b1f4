from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dcg impact fct_claims.diagnosis_code
  dcg impact fct_claims.v1 --all
  dcg impact fct_claims.v2.paid_amount_cents --upstream
  dcg impact fct_claims --manifest target --consumer-manifest ../finance/target --format json
"""


@click.command(epilog=EXAMPLES)
@click.argument("subject", metavar="MODEL[.vN][.COLUMN]")
@click.option("--upstream", is_flag=True, help="Trace it back to its sources instead.")
@click.option("--all", "everyone", is_flag=True, help="Name the unaffected readers too.")
@click.option(
    "--manifest",
    type=options.PATH,
    help="Use this manifest, and its compiled SQL. Default: run `dbt parse`.",
)
@click.option(
    "--consumer-manifest",
    "others",
    type=options.PATH,
    multiple=True,
    help="The manifest of another dbt project that reads this one. May be repeated.",
)
@options.cached_hub
@options.project_dir
@options.output_format("text", "json", "markdown")
def command(
    subject: str,
    upstream: bool,
    everyone: bool,
    manifest: Path | None,
    others: tuple[Path, ...],
    cached_hub: bool,
    project_dir: Path | None,
    output_format: str,
) -> None:
    """List the readers of a model or a column, with their owners.

    Follows the column through the SQL of every model downstream, to exposures, metrics and
    declared consumers. It needs no warehouse.
    """
    from dbt_contracts_gen.cli.changes import print_notes
    from dbt_contracts_gen.commands import impact
    from dbt_contracts_gen.project.selection import project_for_manifest
    from dbt_contracts_gen.reports.impact import render_impacts, render_upstream

    project = project_for_manifest(project_dir, manifest, cached_hub=cached_hub)
    analysis = impact.analyse(project, others)
    print_notes(project.hub_notes)
    if upstream:
        text = render_upstream(impact.upstream(subject, analysis, project.contracts), output_format)
    else:
        text = render_impacts(impact.impacts(subject, analysis), output_format, everyone=everyone)
    click.echo(text, nl=False)
