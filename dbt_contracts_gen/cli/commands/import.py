from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dbt docs generate && dcg import
  dcg import orders customers --format dcs
  dcg import schemas/payment.avsc
"""


@click.command("import", epilog=EXAMPLES)
@click.argument("names", nargs=-1, metavar="[MODEL|FILE]...")
@options.standard
@click.option("--all", "everything", is_flag=True, help="Take every model, internal ones too.")
@click.option("--manifest", type=options.PATH, metavar="FILE", help="Default: parse the project.")
@options.catalog
@options.dry_run
@options.project_dir
def command(
    names: tuple[str, ...],
    standard: str,
    everything: bool,
    manifest: Path | None,
    catalog: Path | None,
    dry_run: bool,
    project_dir: Path | None,
) -> None:
    """Write contracts for existing dbt models.

    By default it takes the models that are public or read by an exposure. Column types come from
    their YAML or from dbt's catalog. A FILE is an Avro or JSON Schema to make a contract of.
    """
    from dbt_contracts_gen.cli.changes import print_edited
    from dbt_contracts_gen.commands.import_contracts import ImportRequest, import_contracts

    request = ImportRequest(names, standard, everything, manifest, catalog, project_dir)
    print_edited(import_contracts(request, dry_run=dry_run), dry_run=dry_run)
