from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dcg promote fct_claims
  dcg promote fct_claims --pin
  dcg promote fct_claims.v2 --dry-run
"""


@click.command("promote", epilog=EXAMPLES)
@click.argument("model", metavar="MODEL[.vN]")
@click.option("--version", metavar="N", help="The version to promote. Default: the newest.")
@click.option(
    "--pin", is_flag=True, help="Pin each ref() that would or may break to the old version."
)
@click.option(
    "--force", is_flag=True, help="Promote although a reader may break, or history is not verified."
)
@click.option(
    "--pointer", is_flag=True, help="Keep a view of the latest version under the plain name."
)
@options.manifest
@options.cached_hub
@options.no_proof
@options.dry_run
@options.project_dir
def command(
    model: str,
    version: str | None,
    pin: bool,
    force: bool,
    pointer: bool,
    manifest: Path | None,
    cached_hub: bool,
    no_proof: bool,
    dry_run: bool,
    project_dir: Path | None,
) -> None:
    """Make a version the one that an unpinned ref() reads.

    It lists the readers that follow the latest version and would break, as `dcg impact` finds
    them. It exits with 1 if there is one, or if a model's code cannot be read to tell. A model
    with history needs a passing `dcg verify` first.
    """
    from dbt_contracts_gen.cli.changes import print_edited
    from dbt_contracts_gen.commands.promote import promote
    from dbt_contracts_gen.lifecycle.family import split_label
    from dbt_contracts_gen.lifecycle.promote import PromoteRequest
    from dbt_contracts_gen.project.project import Project

    request = PromoteRequest(*split_label(model, version), pin, force, pointer)
    project = Project.open(project_dir, manifest_file=manifest, cached_hub=cached_hub)
    print_edited(promote(project, request, dry_run=dry_run, prove=not no_proof), dry_run=dry_run)
