from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dcg init
  dcg init ./contracts --project-dir warehouse
  dcg init --adapter snowflake --dry-run
"""


@click.command("init", epilog=EXAMPLES)
@click.argument("contracts", required=False, type=options.PATH)
@click.option("--adapter", metavar="NAME", help="The warehouse. Default: the profile's, or duckdb.")
@click.option("--name", metavar="NAME", help="A new project's name. Default: its folder's.")
@options.dry_run
@options.project_dir
def command(
    contracts: Path | None,
    adapter: str | None,
    name: str | None,
    dry_run: bool,
    project_dir: Path | None,
) -> None:
    """Set up a dbt project, or create one from contracts.

    In a dbt project this writes dcg.yml. Anywhere else it creates a project that builds, from
    the file or folder CONTRACTS (default: contracts/). No file that is there is replaced.
    """
    from dbt_contracts_gen.cli.changes import print_edited
    from dbt_contracts_gen.commands.init import init

    result = init(project_dir, contracts, adapter=adapter, name=name, dry_run=dry_run)
    print_edited(result, dry_run=dry_run)
