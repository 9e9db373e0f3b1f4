from pathlib import Path

import click

from dbt_contracts_gen.cli import options

EXAMPLES = """\b
Examples:
  dcg generate
  dcg generate contracts/claims.yaml --dry-run
  dcg generate --check
"""


@click.command("generate", epilog=EXAMPLES)
@click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH]...")
@click.option(
    "--adapter", metavar="NAME", help="The warehouse. Default: from dcg.yml or the profile."
)
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if any file is stale.")
@click.option("--verbose", "-v", is_flag=True, help="Show every warning, however many.")
@options.no_proof
@options.dry_run
@options.allow_remote_refs
@options.project_dir
def command(
    paths: tuple[Path, ...],
    adapter: str | None,
    check: bool,
    verbose: bool,
    no_proof: bool,
    dry_run: bool,
    allow_remote_refs: bool,
    project_dir: Path | None,
) -> None:
    """Write dbt YAML, tests and macros from the contracts.

    Each model's entry is merged in place, and what you wrote stays. With PATH, only the models of
    those contracts are touched.
    """
    from dbt_contracts_gen.cli.changes import print_changes
    from dbt_contracts_gen.commands.generate import generate
    from dbt_contracts_gen.reports.escaping import one_line

    result = generate(
        project_dir,
        paths,
        adapter=adapter,
        dry_run=check or dry_run,
        allow_remote_refs=allow_remote_refs,
        all_remarks=verbose,
        only_checking=check,
        prove=not no_proof,
    )
    click.echo(result.remarks, err=True, nl=False)
    if check and not dry_run:
        for change in result.changes:
            click.echo(f"stale: {change.path}")
    else:
        print_changes(result.changes, dry_run=dry_run)
    if not result.changes:
        click.echo("everything is up to date", err=dry_run)
    if check and result.changes:
        click.echo("run `dcg generate`, and commit the result", err=True)
        raise SystemExit(1)
    if result.proof:
        click.echo("\n".join(map(one_line, result.proof.splitlines())), err=dry_run)
    click.echo(result.coverage.rstrip("\n"), err=dry_run)
