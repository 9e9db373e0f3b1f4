from typing import Any

import click

from dbt_contracts_gen.cli import options
from dbt_contracts_gen.cli.check_options import what_to_compare

EXAMPLES = """\b
Examples:
  dcg approve --consumer risk_scoring --reason "The model no longer uses it"
  dcg approve 5c1f0e7a9b3d2468 --consumer risk_scoring --reason "Agreed" --base main
  dcg approve shop/5c1f0e7a9b3d2468 --reason "Agreed"
  dcg approve shop/fct_orders.v1 --reason "We read v2 now"
"""


@click.command(epilog=EXAMPLES)
@click.argument("fingerprints", nargs=-1, metavar="[FINGERPRINT]...")
@click.option(
    "--consumer",
    metavar="NAME",
    help="The consumer that agrees. Default: this project, in the hub.",
)
@click.option("--reason", required=True, help="Why the change is acceptable.")
@click.option("--author", help="Who agrees. Default: the git user.")
@what_to_compare
@options.hub_branch
@options.dry_run
def command(
    fingerprints: tuple[str, ...],
    consumer: str | None,
    reason: str,
    author: str | None,
    branch: str | None,
    dry_run: bool,
    **request: Any,
) -> None:
    """Agree, as a consumer, to a change that affects you.

    It writes a file for you to commit on the branch, which covers that exact change. With no
    FINGERPRINT it approves every change that waits for this consumer.

    A subscriber runs it in its own repository, with no --consumer, and the approval goes to the
    hub. It names a change as PROJECT/FINGERPRINT, or a version that it has left as
    PROJECT/MODEL.vN. With neither, it lets go of every deprecated version that it has left.
    """
    from dbt_contracts_gen.cli.changes import print_changes, print_edited
    from dbt_contracts_gen.commands.approve import approve, approve_as_subscriber, is_subscriber
    from dbt_contracts_gen.gate.request import CheckRequest
    from dbt_contracts_gen.reports.escaping import one_line

    asked = CheckRequest(**request)
    if consumer is None or is_subscriber(asked, consumer, fingerprints):
        edited = approve_as_subscriber(asked, fingerprints, reason, author, branch, dry_run=dry_run)
        print_edited(edited, dry_run=dry_run)
        return
    if branch:
        raise click.UsageError("--branch is a branch of the hub, and --consumer approves here")
    done = approve(asked, consumer, fingerprints, reason, author, dry_run=dry_run)
    for message in done.messages:
        click.echo(one_line(f"{consumer} approves that {message}"), err=dry_run)
    if not done.messages:
        click.echo(f"{consumer} has already approved every change that affects it", err=dry_run)
    print_changes(done.changes, dry_run=dry_run)
