from datetime import date
from pathlib import Path
from typing import Any

import click

from dbt_contracts_gen.cli import options
from dbt_contracts_gen.cli.reporting import finish, report_format

_PUBLISH = """\b
Examples:
  dcg hub publish
  dcg hub publish --manifest prod/manifest.json --history prod/history.sqlite
"""
_SUBSCRIBE = """\b
Examples:
  dcg hub subscribe shop/fct_orders
  dcg hub subscribe shop/fct_orders.v2 --columns order_id,total --freshness 24h
  dcg hub subscribe checkout/orders --schema raw_checkout
"""
_PULL = """\b
Examples:
  dcg hub pull
  dcg hub pull --dry-run --format markdown
"""
_NOTIFY = """\b
Examples:
  dcg hub notify
  dcg hub notify --dry-run --today 2030-03-04
"""
_EXAMPLES = """\b
Examples:
  dcg hub publish
  dcg hub subscribe shop/fct_orders
"""


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


@click.group("hub", epilog=_EXAMPLES)
def command() -> None:
    """Share contracts with projects in other repositories.

    The hub is the git repository that `hub` names in dcg.yml.
    """


@command.command(epilog=_PUBLISH)
@click.option(
    "--manifest",
    type=options.PATH,
    metavar="FILE",
    help="Production's, for addresses and lineage. Default: run `dbt parse`.",
)
@click.option(
    "--base", metavar="REF", help="The main branch. Default: origin/HEAD, main or master."
)
@click.option("--unmerged", is_flag=True, help="Publish although the main branch lacks this work.")
@options.history
@options.hub_branch
@options.today
@options.dry_run
@options.project_dir
def publish(
    manifest: Path | None,
    base: str | None,
    unmerged: bool,
    history: str | None,
    branch: str | None,
    today: date,
    dry_run: bool,
    project_dir: Path | None,
) -> None:
    """Publish this project's contracts, and what it reads of others.

    Run it after each merge. It also publishes each table's address, dates and health. It exits
    with 1 if a contract has changed and its version has not.
    """
    from dbt_contracts_gen.cli.changes import print_edited
    from dbt_contracts_gen.commands.hub import publish as work
    from dbt_contracts_gen.commands.hub.member import Member

    member = Member.open(project_dir, manifest, branch, dry_run)
    asked = work.PublishRequest(today, history, base, unmerged)
    print_edited(work.publish(member, asked), dry_run=dry_run)


@command.command(epilog=_SUBSCRIBE)
@click.argument("table", metavar="PROJECT/MODEL[.vN]")
@click.option("--columns", metavar="A,B", help="Default: those that your models read.")
@click.option("--freshness", metavar="AGE", help="The oldest that its newest row may be.")
@options.pairs("--max-null-percent", "COLUMN=N", "The share of rows that may be null.")
@options.pairs("--allowed-values", "COLUMN=A,B", "Every value that you can handle.")
@click.option("--source", metavar="NAME", help="The dbt source. Default: yours, else the project.")
@click.option("--as", "name", metavar="NAME", help="The table's name in that source.")
@click.option("--schema", metavar="NAME", help="Where you read it, if not where it is published.")
@click.option("--database", metavar="NAME", help="Likewise, for the database.")
@options.manifest
@options.hub_branch
@options.dry_run
@options.project_dir
def subscribe(
    columns: str | None,
    freshness: str | None,
    max_null_percent: dict[str, str],
    allowed_values: dict[str, str],
    manifest: Path | None,
    branch: str | None,
    dry_run: bool,
    project_dir: Path | None,
    **request: Any,
) -> None:
    """Become a consumer of another project's table.

    It pins the contract in files for you to commit, from which `dcg generate` writes the dbt
    source, and tells the hub what you read. Run it again to move to another version.
    """
    from dbt_contracts_gen.cli.changes import print_edited
    from dbt_contracts_gen.commands.hub import subscribe as work
    from dbt_contracts_gen.commands.hub.member import Member
    from dbt_contracts_gen.commands.hub.place import SubscribeRequest

    if columns is not None and not _names(columns):
        raise click.BadParameter("name at least one column", param_hint="--columns")
    values = {column: _names(text) for column, text in allowed_values.items()}
    needs = {"freshness": freshness, "max_null_percent": max_null_percent, "allowed_values": values}
    asked = SubscribeRequest(
        columns=_names(columns) if columns else None,
        needs={key: need for key, need in needs.items() if need},
        **request,
    )
    member = Member.open(project_dir, manifest, branch, dry_run)
    print_edited(work.subscribe(member, asked), dry_run=dry_run)


@command.command(epilog=_PULL)
@options.manifest
@options.cached_hub
@report_format
@options.today
@click.option("--dry-run", is_flag=True, help="Only report, with a diff on standard error.")
@options.project_dir
def pull(
    manifest: Path | None,
    cached_hub: bool,
    output_format: str,
    today: date,
    dry_run: bool,
    project_dir: Path | None,
) -> None:
    """Update the pinned contracts, and report what changed upstream.

    It lists what is deprecated or overdue, and which of your models each change hurts. It exits
    with 1 if something that you read is broken, and with 2 if a table could not be pulled.
    """
    from dbt_contracts_gen.cli.changes import print_changes
    from dbt_contracts_gen.commands.hub import pull as work
    from dbt_contracts_gen.project.project import Project

    project = Project.open(
        project_dir, need_dbt=False, manifest_file=manifest, cached_hub=cached_hub
    )
    report, changes = work.pull(project, today, dry_run=dry_run)
    print_changes(changes, dry_run=dry_run, err=True)
    finish(report, output_format, is_whole=work.is_whole(report))


@command.command(epilog=_NOTIFY)
@options.today
@click.option("--dry-run", is_flag=True, help="Say what would be sent, and send nothing.")
@options.project_dir
def notify(today: date, dry_run: bool, project_dir: Path | None) -> None:
    """Tell subscribers of new versions and of what is going away.

    Run it every day. Each notice is sent once, through the routes under `health.alerts`.
    """
    from dbt_contracts_gen.cli.changes import print_notes
    from dbt_contracts_gen.commands.hub import notify as work
    from dbt_contracts_gen.commands.hub.member import Member
    from dbt_contracts_gen.reports.escaping import one_line

    member = Member.open(project_dir, dry_run=dry_run)
    lines, errors = work.notify(member, today)
    print_notes(member.notes)
    for line in lines:
        click.echo(one_line(line), err=line.startswith("warning"))
    for error in errors:
        click.echo(str(error), err=True)
    if errors:
        raise click.exceptions.Exit(2)
