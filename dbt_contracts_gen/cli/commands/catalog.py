from datetime import date, datetime
from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dcg catalog --out site
  dcg catalog --hub --out site
  dcg catalog --out public --manifest prod/manifest.json --history prod/history.sqlite
"""


@click.command(epilog=EXAMPLES)
@click.option(
    "--out", type=options.PATH, metavar="DIR", help="Where to write. Default: target/contracts."
)
@click.option(
    "--manifest",
    type=options.PATH,
    metavar="FILE",
    help="For lineage. Default: the one in target, else dbt parses the project.",
)
@click.option("--hub", is_flag=True, help="Cover every project in the hub instead.")
@options.cached_hub
@options.history
@options.project_dir
@options.allow_remote_refs
@options.now
@options.today
@options.dry_run
def command(
    out: Path | None,
    manifest: Path | None,
    hub: bool,
    cached_hub: bool,
    history: str | None,
    project_dir: Path | None,
    allow_remote_refs: bool,
    now: datetime | None,
    today: date,
    dry_run: bool,
) -> None:
    """Write a static site about the contracts and their health.

    The site works offline and straight from its folder.
    """
    from dbt_contracts_gen.cli.changes import print_changes
    from dbt_contracts_gen.commands.catalog import CatalogRequest, write_catalog, write_hub_catalog
    from dbt_contracts_gen.commands.hub.whole import clone_of_hub
    from dbt_contracts_gen.model.wording import counted
    from dbt_contracts_gen.reports.escaping import one_line

    written = (write_hub_catalog if hub or clone_of_hub(project_dir) else write_catalog)(
        CatalogRequest(
            now or today,
            project_dir,
            out,
            manifest,
            history,
            dry_run,
            allow_remote_refs,
            cached_hub,
        )
    )
    for note in written.notes:
        click.echo(one_line(note), err=True)
    if dry_run:
        print_changes(written.changes, dry_run=True)
    else:
        click.echo(f"Wrote the catalog of {counted(written.tables, 'table')}: {written.front_page}")
