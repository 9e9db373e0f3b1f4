"""Options that several commands share."""

from collections.abc import Callable
from datetime import date, datetime, timezone
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
DATE = click.DateTime(["%Y-%m-%d"])


def _day_or_today(_context: click.Context, _option: click.Parameter, day: datetime | None) -> date:
    return (day or datetime.now(timezone.utc)).date()


project_dir = click.option(
    "--project-dir",
    type=PATH,
    metavar="DIR",
    help="The dbt project. Default: the nearest dbt_project.yml.",
)
dry_run = click.option("--dry-run", is_flag=True, help="Print a diff and write nothing.")
today = click.option(
    "--today",
    type=DATE,
    metavar="YYYY-MM-DD",
    callback=_day_or_today,
    help="Judge dates as of this day. Default: today in UTC.",
)
allow_remote_refs = click.option(
    "--allow-remote-refs", is_flag=True, help="Fetch a $ref that points at a URL."
)


def output_format(*choices: str) -> Callable[[Command], Command]:
    """`--format`, passed as `output_format`. The first choice is the default."""
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(choices),
        default=choices[0],
        show_default=True,
        help="How to print the result.",
    )


manifest = click.option(
    "--manifest",
    type=PATH,
    metavar="FILE",
    help="Find the readers in this manifest. Default: run `dbt parse`.",
)
