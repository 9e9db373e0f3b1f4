from pathlib import Path

import click

from dbt_contracts_gen.cli import options

_EXAMPLES = """\b
Examples:
  dcg changelog > CHANGELOG.md
  dcg changelog fct_claims --format json
"""


@click.command("changelog", epilog=_EXAMPLES)
@click.argument("names", nargs=-1, metavar="[CONTRACT]...")
@options.output_format("markdown", "text", "json")
@options.project_dir
def command(names: tuple[str, ...], output_format: str, project_dir: Path | None) -> None:
    """Write the contracts' history from git.

    Name a contract by its id, its file or one of its models. Default: all of them.
    """
    from dbt_contracts_gen.commands.changelog import changelog
    from dbt_contracts_gen.project.project import Project
    from dbt_contracts_gen.reports import changelog as report
    from dbt_contracts_gen.system.git import Repository

    project = Project.open(project_dir, need_dbt=False)
    entries = changelog(project, names)
    if Repository.find(project.root).is_shallow():
        click.echo("warning: this clone is shallow, so the history starts late", err=True)
    render = {
        "markdown": report.changelog_markdown,
        "text": report.changelog_text,
        "json": report.changelog_json,
    }
    click.echo(render[output_format](entries), nl=False)
