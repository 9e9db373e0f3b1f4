from datetime import date
from pathlib import Path

import click

from dbt_contracts_gen.cli import options
from dbt_contracts_gen.system.templates import BUILT_IN

EXAMPLES = """\b
Examples:
  dcg retire fct_claims.v1
  dcg retire fct_claims.v1 --pointer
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
@click.option("--force", is_flag=True, help="Retire although its history is not verified.")
@click.option(
    "--pointer", is_flag=True, help="Give the freed name to a view of the latest version."
)
@options.manifest
@options.cached_hub
@options.today
@options.no_proof
@options.dry_run
@options.project_dir
def command(
    model: str,
    version: str | None,
    query_history: Path | None,
    history_sql: str | None,
    force: bool,
    pointer: bool,
    manifest: Path | None,
    cached_hub: bool,
    today: date,
    no_proof: bool,
    dry_run: bool,
    project_dir: Path | None,
) -> None:
    """Remove a version whose deprecation date has come.

    It removes the contract, the YAML and the SQL, and prints the `drop` statements without running
    them. Before the date, while anyone still reads the version, or while `dcg verify` has not found
    its history in the next version, it says why and exits 1.
    """
    from dbt_contracts_gen.cli.changes import print_edited
    from dbt_contracts_gen.commands import retire
    from dbt_contracts_gen.lifecycle.family import split_label
    from dbt_contracts_gen.lifecycle.retire import RetireRequest
    from dbt_contracts_gen.project.project import Project

    name, version = split_label(model, version)
    project = Project.open(project_dir, manifest_file=manifest, cached_hub=cached_hub)
    if history_sql:
        click.echo(retire.history_sql(project, name, version, history_sql), nl=False)
        return
    request = RetireRequest(name, today, version, force=force, pointer=pointer)
    result = retire.retire(project, request, query_history, dry_run=dry_run, prove=not no_proof)
    print_edited(result, dry_run=dry_run)
