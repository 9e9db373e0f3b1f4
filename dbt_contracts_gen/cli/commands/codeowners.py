from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dcg codeowners
  dcg codeowners --write
  dcg codeowners --check
"""


@click.command(epilog=EXAMPLES)
@click.option("--write", is_flag=True, help="Keep the lines in a block of the CODEOWNERS file.")
@click.option("--check", is_flag=True, help="Exit with 1 if that block is not up to date.")
@options.dry_run
@options.project_dir
def command(write: bool, check: bool, dry_run: bool, project_dir: Path | None) -> None:
    """Print the CODEOWNERS lines that secure approvals and policy.

    Anyone can write an approval. These lines, with a branch rule that requires a code owner's
    review, are what make it the consumer's own.
    """
    from dbt_contracts_gen.cli.changes import print_changes
    from dbt_contracts_gen.commands.codeowners import codeowners
    from dbt_contracts_gen.reports.escaping import one_line

    owners = codeowners(project_dir, dry_run=check or dry_run or not write)
    for warning in owners.warnings:
        click.echo(one_line(f"warning: {warning}"), err=True)
    if write or check or dry_run:
        print_changes(owners.changes, dry_run=check or dry_run)
    else:
        click.echo("\n".join(owners.lines))
    if check and owners.lacks_only_waivers:
        click.echo("warning: no line guards the waivers: run `dcg codeowners --write`", err=True)
    elif check and owners.changes:
        click.echo("CODEOWNERS is out of date: run `dcg codeowners --write`", err=True)
        raise click.exceptions.Exit(1)
