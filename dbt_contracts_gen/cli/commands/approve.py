from typing import Any

import click

from dbt_contracts_gen.cli import options
from dbt_contracts_gen.cli.check_options import what_to_compare

EXAMPLES = """\b
Examples:
  dcg approve --consumer risk_scoring --reason "The model no longer uses it"
  dcg approve 5c1f0e7a9b3d2468 --consumer risk_scoring --reason "Agreed" --base main
"""


@click.command(epilog=EXAMPLES)
@click.argument("fingerprints", nargs=-1, metavar="[FINGERPRINT]...")
@click.option("--consumer", required=True, metavar="NAME", help="The consumer that agrees.")
@click.option("--reason", required=True, help="Why the change is acceptable.")
@click.option("--author", help="Who agrees. Default: the git user.")
@what_to_compare
@options.dry_run
def command(
    fingerprints: tuple[str, ...],
    consumer: str,
    reason: str,
    author: str | None,
    dry_run: bool,
    **request: Any,
) -> None:
    """Agree, as a consumer, to a change that affects you.

    It writes a file for you to commit on the branch, which covers that exact change. With no
    FINGERPRINT it approves every change that waits for this consumer.
    """
    from dbt_contracts_gen.cli.changes import print_changes
    from dbt_contracts_gen.commands.approve import approve
    from dbt_contracts_gen.gate.request import CheckRequest
    from dbt_contracts_gen.reports.escaping import one_line

    done = approve(CheckRequest(**request), consumer, fingerprints, reason, author, dry_run=dry_run)
    for message in done.messages:
        click.echo(one_line(f"{consumer} approves that {message}"), err=dry_run)
    if not done.messages:
        click.echo(f"{consumer} has already approved every change that affects it", err=dry_run)
    print_changes(done.changes, dry_run=dry_run)
