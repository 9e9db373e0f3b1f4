from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dbt build && dbt docs generate && dcg adopt
  dcg adopt orders customers --dry-run
  dcg adopt tag:finance path:models/marts --exclude legacy_orders
"""


class _AsDbtReads(click.Command):
    """`--exclude a b` leaves out both."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled, is_excluding = list[str](), False
        for word in args:
            is_option = word.startswith("-")
            is_excluding = word.partition("=")[0] == "--exclude" if is_option else is_excluding
            is_further = is_excluding and not is_option and spelled[-1] != "--exclude"
            spelled.append(f"--exclude={word}" if is_further else word)
        return super().parse_args(ctx, spelled)


@click.command("adopt", cls=_AsDbtReads, epilog=EXAMPLES)
@click.argument("names", nargs=-1, metavar="[MODEL]...")
@click.option("--select", "-s", multiple=True, metavar="SELECTOR", help="The same as a MODEL.")
@click.option("--exclude", multiple=True, metavar="SELECTOR", help="Leave these models out.")
@click.option("--all", "everything", is_flag=True, help="Take every model, internal ones too.")
@options.standard
@options.catalog
@options.dry_run
@options.project_dir
def command(
    names: tuple[str, ...],
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    everything: bool,
    standard: str,
    catalog: Path | None,
    dry_run: bool,
    project_dir: Path | None,
) -> None:
    """Put existing models under contract, and change nothing else.

    It writes a contract for each model, enforces it, and has dbt prove the result. A MODEL is a
    name or any dbt selector. By default it takes those that are public or read by an exposure.
    """
    from dbt_contracts_gen.cli.changes import print_edited
    from dbt_contracts_gen.commands.adopt import adopt
    from dbt_contracts_gen.commands.import_contracts import ImportRequest

    request = ImportRequest((*names, *select), standard, everything, None, catalog, project_dir)
    print_edited(adopt(request, exclude, dry_run=dry_run), dry_run=dry_run)
