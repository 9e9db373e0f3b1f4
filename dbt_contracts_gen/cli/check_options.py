"""The options that say what a check compares. Each is passed on as a field of `CheckRequest`."""

import click

from dbt_contracts_gen.cli import options
from dbt_contracts_gen.cli.options import Command

_OPTIONS = (
    click.option(
        "--base",
        metavar="REF",
        help="The branch that this will be merged into. Default: CI's target, else main.",
    ),
    click.option(
        "--base-manifest", type=options.PATH, metavar="FILE", help="A ready manifest of the base."
    ),
    click.option(
        "--head-manifest", type=options.PATH, metavar="FILE", help="A ready manifest of the change."
    ),
    click.option("--contracts-only", is_flag=True, help="Compare the contract files, with no dbt."),
    click.option(
        "--full-parse", is_flag=True, help="Have dbt parse every model, not just a slice."
    ),
    click.option("--target", metavar="NAME", help="The dbt target to parse for."),
    click.option("--vars", "variables", metavar="YAML", help="Variables to pass to dbt."),
    options.allow_remote_refs,
    options.cached_hub,
    options.today,
    options.project_dir,
)


def what_to_compare(function: Command) -> Command:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function
