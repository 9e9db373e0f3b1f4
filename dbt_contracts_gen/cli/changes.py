"""Tell the user which files a command changed, or would change."""

from collections import Counter
from collections.abc import Iterable, Sequence

import click

from dbt_contracts_gen.commands.edited import Edited
from dbt_contracts_gen.model.wording import counted
from dbt_contracts_gen.reports.escaping import one_line
from dbt_contracts_gen.system.pending import FileChange, unified_diff

MOST_LISTED = 40


def print_changes(changes: Sequence[FileChange], *, dry_run: bool, err: bool = False) -> None:
    if dry_run:
        click.echo(unified_diff(changes), nl=False, err=err)
    elif len(changes) <= MOST_LISTED:
        for change in changes:
            click.echo(f"{change.action}d {change.path}", err=err)
    else:
        for action, count in sorted(Counter(change.action for change in changes).items()):
            click.echo(f"{action}d {counted(count, 'file')}", err=err)


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"note: {one_line(note)}", err=True)


def print_edited(result: Edited, *, dry_run: bool) -> None:
    """With --dry-run, stdout holds only the patch. A refusal exits with 1."""
    click.echo(result.remarks, err=True, nl=False)
    print_notes(result.notes)
    print_changes(result.changes, dry_run=dry_run)
    click.echo("\n".join(map(one_line, result.summary.splitlines())), err=dry_run)
    if result.refused:
        raise SystemExit(1)
