"""Tell the user which files a command changed, or would change."""

from collections import Counter
from collections.abc import Sequence

import click

from dbt_contracts_gen.external.pending import FileChange, unified_diff
from dbt_contracts_gen.model.wording import counted

MOST_LISTED = 40


def print_changes(changes: Sequence[FileChange], *, dry_run: bool) -> None:
    if dry_run:
        click.echo(unified_diff(changes), nl=False)
    elif len(changes) <= MOST_LISTED:
        for change in changes:
            click.echo(f"{change.action}d {change.path}")
    else:
        for action, count in sorted(Counter(change.action for change in changes).items()):
            click.echo(f"{action}d {counted(count, 'file')}")
