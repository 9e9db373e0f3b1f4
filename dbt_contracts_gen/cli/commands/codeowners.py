from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dcg codeowners
  dcg codeowners --write
  dcg codeowners --check
  dcg codeowners --hub --write --branch owners
"""


@click.command(epilog=EXAMPLES)
@click.option("--write", is_flag=True, help="Keep the lines in a block of the CODEOWNERS file.")
@click.option("--check", is_flag=True, help="Exit with 1 if that block is not up to date.")
@click.option("--hub", is_flag=True, help="Do this for the hub. In a clone of it, that is implied.")
@options.hub_branch
@options.dry_run
@options.project_dir
def command(
    write: bool, check: bool, hub: bool, branch: str | None, dry_run: bool, project_dir: Path | None
) -> None:
    """Print the CODEOWNERS lines that secure approvals and policy.

    Anyone can write an approval. These lines, with a branch rule that requires a code owner's
    review, are what make it the consumer's own.
    """
    from dbt_contracts_gen.cli.changes import print_changes
    from dbt_contracts_gen.commands.codeowners import codeowners
    from dbt_contracts_gen.commands.hub.whole import clone_of_hub, hub_codeowners
    from dbt_contracts_gen.reports.escaping import one_line

    only_looking = check or dry_run or not write
    if branch and not hub:
        raise click.UsageError("--branch is a branch of the hub, so it needs --hub")
    if hub or clone_of_hub(project_dir):
        owners = hub_codeowners(project_dir, branch, dry_run=only_looking)
    else:
        owners = codeowners(project_dir, dry_run=only_looking)
    for warning in owners.warnings:
        click.echo(one_line(f"warning: {warning}"), err=True)
    if write or check or dry_run:
        print_changes(owners.changes, dry_run=check or dry_run)
    else:
        click.echo("\n".join(owners.lines))
    if check and owners.lacks_only_waivers:
        click.echo("warning: no line guards the waivers: run `dcg codeowners --write`", err=True)
    elif check and owners.changes:
        again = f"dcg codeowners{' --hub' * hub} --write"
        click.echo(f"CODEOWNERS is out of date: run `{again}`", err=True)
        raise click.exceptions.Exit(1)
