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


def _instant(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> datetime | None:
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text.upper().replace("Z", "+00:00"))
        return moment.replace(tzinfo=moment.tzinfo or timezone.utc).astimezone(timezone.utc)
    except (ValueError, OverflowError):
        raise click.BadParameter("write it as 2030-03-04T07:30:00Z") from None


project_dir = click.option(
    "--project-dir",
    type=PATH,
    metavar="DIR",
    help="The dbt project. Default: the nearest dbt_project.yml.",
)
dry_run = click.option("--dry-run", is_flag=True, help="Print a diff and write nothing.")
standard = click.option(
    "--format",
    "standard",
    type=click.Choice(["odcs", "dcs"]),
    default="odcs",
    show_default=True,
    help="The contract standard to write.",
)
catalog = click.option("--catalog", type=PATH, metavar="FILE", help="Default: target/catalog.json.")
no_proof = click.option(
    "--no-proof",
    is_flag=True,
    envvar="DCG_NO_PROOF",
    help="Write without having dbt parse the result first.",
)
today = click.option(
    "--today",
    type=DATE,
    metavar="YYYY-MM-DD",
    callback=_day_or_today,
    help="Judge dates as of this day. Default: today in UTC.",
)
now = click.option(
    "--now",
    metavar="TIMESTAMP",
    callback=_instant,
    help="Judge as of this moment, such as 2030-03-04T07:30:00Z. Default: now.",
)
history = click.option(
    "--history", metavar="FILE|URL", help="The history: a SQLite file, or a Postgres URL."
)
allow_remote_refs = click.option(
    "--allow-remote-refs", is_flag=True, help="Fetch a $ref that points at a URL."
)
cached_hub = click.option(
    "--cached-hub",
    is_flag=True,
    envvar="DCG_CACHED_HUB",
    help="Use the copy of the hub that was last fetched, and do not ask the hub.",
)
hub_branch = click.option(
    "--branch", metavar="NAME", help="Push to this branch of the hub, to have the change reviewed."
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


def _pairs(
    _context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    pairs = [[part.strip() for part in text.split("=", 1)] for text in given]
    if not all(len(pair) == 2 and all(pair) for pair in pairs):
        raise click.BadParameter(f"write it as {option.metavar}")
    return {pair[0]: pair[1] for pair in pairs}


def pairs(flag: str, metavar: str, help_text: str) -> Callable[[Command], Command]:
    return click.option(flag, multiple=True, metavar=metavar, callback=_pairs, help=help_text)
