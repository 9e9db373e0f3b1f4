import sys
from datetime import date
from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dcg sync
  dcg sync orders --type margin='decimal(12,2)'
"""


@click.command("sync", epilog=EXAMPLES)
@click.argument("models", nargs=-1, metavar="[MODEL]...")
@options.pairs("--type", "COLUMN=TYPE", "The type of a new column, where nothing else tells.")
@click.option("--base", metavar="REF", help="The branch to count versions from. Default: main.")
@options.no_proof
@options.today
@options.dry_run
@options.project_dir
def command(
    models: tuple[str, ...],
    type: dict[str, str],
    base: str | None,
    no_proof: bool,
    today: date,
    dry_run: bool,
    project_dir: Path | None,
) -> None:
    """Bring the contracts up to their models, and generate.

    It adds each new column with its type, and raises the contract's version. It never writes a
    break: for one, it exits with 1 and points to `dcg migrate`.
    """
    from dbt_contracts_gen.cli.changes import print_edited
    from dbt_contracts_gen.commands.sync import SyncRequest, sync
    from dbt_contracts_gen.project.project import Project

    ask = _ask if sys.stdin.isatty() else None
    request = SyncRequest(models, today, base, type, ask, prove=not no_proof)
    print_edited(sync(Project.open(project_dir), request, dry_run=dry_run), dry_run=dry_run)


def _ask(column: str) -> str:
    return str(click.prompt(f"The type of {column}", err=True)).strip()
