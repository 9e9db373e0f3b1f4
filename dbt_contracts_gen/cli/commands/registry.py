from pathlib import Path

import click

from dbt_contracts_gen.cli import options
from dbt_contracts_gen.cli.reporting import finish, report_format

_EPILOG = """\b
Examples:
  dcg registry check --url https://registry.example.com
  dcg registry publish contracts/checkout.orders.avsc

Credentials come from SCHEMA_REGISTRY_USERNAME and SCHEMA_REGISTRY_PASSWORD, or from
SCHEMA_REGISTRY_TOKEN.
"""
_paths = click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH]...")
# Never read from dcg.yml, where a pull request could send the credentials elsewhere.
_url = click.option(
    "--url",
    envvar="SCHEMA_REGISTRY_URL",
    show_envvar=True,
    required=True,
    metavar="URL",
    help="The registry's address.",
)


@click.group("registry", epilog=_EPILOG)
def command() -> None:
    """Check topics' schemas with a schema registry, or register them."""


@command.command(epilog=_EPILOG)
@_paths
@_url
@report_format
@options.project_dir
def check(paths: tuple[Path, ...], url: str, output_format: str, project_dir: Path | None) -> None:
    """Ask whether the registry would take each schema. Changes nothing."""
    from dbt_contracts_gen.commands.registry import check_schemas

    finish(check_schemas(project_dir, paths, url), output_format)


@command.command(epilog=_EPILOG)
@_paths
@_url
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@report_format
@options.project_dir
def publish(
    paths: tuple[Path, ...], url: str, dry_run: bool, output_format: str, project_dir: Path | None
) -> None:
    """Set each subject's compatibility mode, and register its schema."""
    from dbt_contracts_gen.commands.registry import publish_schemas

    finish(publish_schemas(project_dir, paths, url, dry_run=dry_run), output_format)
