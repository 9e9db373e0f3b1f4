from datetime import date
from pathlib import Path

import click

from dbt_contracts_gen.cli import options
from dbt_contracts_gen.cli.reporting import finish, report_format

_MODES = [f"{way}{end}" for way in ("BACKWARD", "FORWARD", "FULL") for end in ("", "_TRANSITIVE")]
_EXAMPLES = """\b
Examples:
  dcg diff old/orders.yaml contracts/orders.yaml
  dcg diff contracts/orders.yaml --against-last 3
  dcg diff old.avsc new.avsc --compatibility FULL
"""


@click.command("diff", epilog=_EXAMPLES)
@click.argument("files", nargs=-1, required=True, type=options.PATH, metavar="[OLD] NEW")
@click.option(
    "--against-last",
    type=click.IntRange(min=1),
    metavar="N",
    help="Also compare with the last N released versions in git.",
)
@click.option("--adapter", metavar="NAME", help="Compare only this warehouse's type overrides.")
@click.option(
    "--compatibility",
    type=click.Choice([*_MODES, "NONE"], case_sensitive=False),
    metavar="MODE",
    help="Judge two topic schemas as a registry would: BACKWARD, FORWARD, FULL, ...",
)
@report_format
@options.allow_remote_refs
@options.today
@options.project_dir
def command(
    files: tuple[Path, ...],
    against_last: int | None,
    adapter: str | None,
    compatibility: str | None,
    output_format: str,
    allow_remote_refs: bool,
    today: date,
    project_dir: Path | None,
) -> None:
    """Compare two contract files, and name the version bump needed.

    Unlike in `dcg check`, a major version bump is enough to let a breaking change pass.
    """
    from dbt_contracts_gen.commands.diff import diff_files

    if len(files) > 2 or (len(files) == 1 and not against_last):
        raise click.UsageError("give two files, or one with --against-last")
    fetch = None
    if allow_remote_refs:
        from dbt_contracts_gen.system.http import fetch_document

        fetch = fetch_document
    report = diff_files(
        files[0] if len(files) == 2 else None,
        files[-1],
        today,
        project_dir=project_dir,
        adapter=adapter,
        against_last=against_last or 0,
        compatibility=compatibility,
        fetch=fetch,
    )
    finish(report, output_format)
