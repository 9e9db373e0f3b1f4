from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dcg baseline
  dcg baseline --prune
"""


@click.command(epilog=EXAMPLES)
@click.option("--prune", is_flag=True, help="Drop what has been fixed, and add nothing.")
@click.option("--manifest", type=options.PATH, help="For `pii-lineage`. Default: run `dbt parse`.")
@options.dry_run
@options.project_dir
def command(prune: bool, manifest: Path | None, dry_run: bool, project_dir: Path | None) -> None:
    """Record today's policy findings, so that only new ones block.

    It writes them to .dcg/baseline.yml, which you commit.
    """
    from dbt_contracts_gen.cli.changes import print_changes
    from dbt_contracts_gen.commands.baseline import baseline
    from dbt_contracts_gen.model.wording import counted

    done = baseline(project_dir, manifest, prune=prune, dry_run=dry_run)
    print_changes(done.changes, dry_run=dry_run)
    click.echo(f"The baseline excuses {counted(done.excused, 'finding')}.", err=dry_run)
