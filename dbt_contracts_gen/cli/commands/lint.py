from datetime import date
from pathlib import Path

import click

from dbt_contracts_gen.cli import options
from dbt_contracts_gen.cli.reporting import finish, report_format

EXAMPLES = """\b
Examples:
  dcg lint
  dcg lint contracts/orders.yaml --format json
"""


@click.command(epilog=EXAMPLES)
@click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH]...")
@options.project_dir
@options.allow_remote_refs
@options.today
@report_format
def command(
    paths: tuple[Path, ...],
    project_dir: Path | None,
    allow_remote_refs: bool,
    today: date,
    output_format: str,
) -> None:
    """Check that contracts are valid and meet policy.

    Reports what breaks the official schema, keys that look misspelt, and whatever would stop
    `dcg generate`. With no PATH it reads every contract. It needs no dbt.
    """
    from dbt_contracts_gen.commands.lint import lint

    finish(lint(paths, project_dir, today, allow_remote_refs=allow_remote_refs), output_format)
