from pathlib import Path

import click

from dbt_contracts_gen.cli import options
from dbt_contracts_gen.cli.reporting import finish, report_format

EXAMPLES = """\b
Examples:
  dcg test
  dcg test contracts/orders.yaml --server production --format junit

It needs datacontract-cli: pip install 'dbt-contracts-gen[datacontract]'
"""


@click.command("test", epilog=EXAMPLES)
@click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH]...")
@click.option("--server", metavar="NAME", help="Which server, where a contract names several.")
@click.option("--dry-run", is_flag=True, help="Test, and record nothing for `dcg health`.")
@report_format
@options.allow_remote_refs
@options.project_dir
def command(
    paths: tuple[Path, ...],
    server: str | None,
    dry_run: bool,
    output_format: str,
    allow_remote_refs: bool,
    project_dir: Path | None,
) -> None:
    """Test the data on each contract's server: files, Postgres and more."""
    from dbt_contracts_gen.commands.live_test import run_live_tests

    report = run_live_tests(
        project_dir, paths, server=server, record=not dry_run, allow_remote_refs=allow_remote_refs
    )
    finish(report, output_format)
