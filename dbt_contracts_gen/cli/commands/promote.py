from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dcg promote fct_claims
  dcg promote fct_claims --pin
  dcg promote fct_claims.v2 --dry-run
"""


@click.command("promote", epilog=EXAMPLES)
@click.argument("model", metavar="MODEL[.vN]")
@click.option("--version", metavar="N", help="The version to promote. Default: the newest.")
@click.option(
    "--pin", is_flag=True, help="Pin each ref() that would or may break to the old version."
)
@click.option("--force", is_flag=True, help="Promote even though a reader would break.")
@click.option("--pointer", is_flag=True, help="Have dbt 1.12 keep a view of the latest version.")
@options.dry_run
@options.project_dir
def command(
    model: str,
    version: str | None,
    pin: bool,
    force: bool,
    pointer: bool,
    dry_run: bool,
    project_dir: Path | None,
) -> None:
    """Make a version the one that an unpinned ref() reads.

    It lists the readers that follow the latest version and would break, and exits 1 if any would.
    """
    from dbt_contracts_gen.cli.changes import print_edited
    from dbt_contracts_gen.commands.lifecycle import promote
    from dbt_contracts_gen.lifecycle.family import split_label
    from dbt_contracts_gen.lifecycle.promote import PromoteRequest

    request = PromoteRequest(*split_label(model, version), pin, force, pointer)
    print_edited(promote(project_dir, request, write=not dry_run), dry_run=dry_run)
