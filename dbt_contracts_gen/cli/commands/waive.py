from datetime import datetime
from typing import Any

import click

from dbt_contracts_gen.cli import options
from dbt_contracts_gen.cli.check_options import what_to_compare

_EXAMPLES = """\b
Examples:
  dcg waive 01fc6c37260fcaf2 --reason "Finance stopped reading it in May"
  dcg waive column-removed --reason "Never filled" --expires 2031-01-31
  dcg waive --prune
"""


@click.command("waive", epilog=_EXAMPLES)
@click.argument("findings", nargs=-1, metavar="[FINDING]...")
@click.option("--reason", help="Why this is acceptable.")
@click.option("--author", help="Default: your git name and address.")
@click.option(
    "--expires", type=options.DATE, metavar="YYYY-MM-DD", help="Its last day. Default: in 30 days."
)
@click.option("--prune", is_flag=True, help="Remove the waivers that are stale or expired.")
@options.dry_run
@what_to_compare
def command(
    findings: tuple[str, ...],
    reason: str | None,
    author: str | None,
    expires: datetime | None,
    prune: bool,
    dry_run: bool,
    **request: Any,
) -> None:
    """Accept a finding of `dcg check`, with a reason and an expiry.

    Name it by its fingerprint, or by its rule if that has only one. Then commit the new file.
    """
    from dbt_contracts_gen.cli.changes import print_changes
    from dbt_contracts_gen.commands import waive as workflow
    from dbt_contracts_gen.gate.request import CheckRequest

    if prune == bool(findings):
        raise click.UsageError("name the findings to waive, or pass --prune")
    if prune:
        changes = workflow.prune(CheckRequest(**request), dry_run=dry_run)
    else:
        last_day = expires.date() if expires else None
        changes = workflow.waive(
            CheckRequest(**request), findings, reason or "", author, last_day, dry_run=dry_run
        )
    print_changes(changes, dry_run=dry_run)
    if not changes:
        click.echo("nothing to change")
