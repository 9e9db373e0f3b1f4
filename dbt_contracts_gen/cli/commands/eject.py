from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dcg eject --dry-run
  dcg eject
"""


@click.command("eject", epilog=EXAMPLES)
@options.no_proof
@options.dry_run
@options.project_dir
def command(no_proof: bool, dry_run: bool, project_dir: Path | None) -> None:
    """Stop using dcg, and keep dbt's own contracts and tests.

    The generated YAML and the generic tests that it uses become yours. The data contracts stay.
    """
    from dbt_contracts_gen.cli.changes import print_edited
    from dbt_contracts_gen.commands.eject import eject
    from dbt_contracts_gen.project.project import Project

    result = eject(Project.open(project_dir), prove=not no_proof, dry_run=dry_run)
    print_edited(result, dry_run=dry_run)
