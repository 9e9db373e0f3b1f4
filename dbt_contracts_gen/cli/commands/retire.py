from datetime import date
from pathlib import Path

import click

from dbt_contracts_gen.cli import options
from dbt_contracts_gen.system.templates import BUILT_IN

EXAMPLES = """\b
Examples:
  dcg retire fct_claims.v1
  dcg retire fct_claims.v1 --history-sql snowflake
  dcg retire fct_claims.v1 --query-history queries.csv
"""


@click.command("retire", epilog=EXAMPLES)
@click.argument("model", metavar="MODEL[.vN]")
@click.option("--version", metavar="N", help="The version to retire. Default: the oldest.")
@click.option(
    "--query-history",
    type=options.PATH,
    metavar="FILE",
    help="A CSV or JSON export. Any query in it that reads the table stops the retirement.",
)
@click.option(
    "--history-sql",
    type=click.Choice(
        sorted(file.stem for file in (BUILT_IN / "lifecycle/query_history").iterdir())
    ),
    help="Only print the query that makes that export.",
)
@options.manifest
@options.today
@options.dry_run
@options.project_dir
def command(
    model: str,
    version: str | None,
    query_history: Path | None,
    history_sql: str | None,
    manifest: Path | None,
    today: date,
    dry_run: bool,
    project_dir: Path | None,
) -> None:
    """Remove a version whose deprecation date has come.

    It removes the contract, the YAML and the SQL, and prints the `drop` statement without running
    it. Before the date, or while anyone still reads the version, it says who and exits 1.
    """
    from dbt_contracts_gen.cli.changes import print_edited
    from dbt_contracts_gen.commands import retire
    from dbt_contracts_gen.lifecycle.family import split_label
    from dbt_contracts_gen.lifecycle.retire import RetireRequest
    from dbt_contracts_gen.project.project import Project

    name, version = split_label(model, version)
    project = Project.open(project_dir, manifest_file=manifest)
    if history_sql:
        click.echo(retire.history_sql(project, name, version, history_sql), nl=False)
        return
    request = RetireRequest(name, today, version)
    result = retire.retire(project, request, query_history, dry_run=dry_run)
    print_edited(result, dry_run=dry_run)
