import click

from dbt_contracts_gen.cli import options

_EXAMPLES = """\b
Examples:
  dcg explain
  dcg explain column-removed
"""


@click.command("explain", epilog=_EXAMPLES)
@click.argument("rule", required=False)
@options.output_format("text", "markdown", "json")
@click.option("--project-dir", hidden=True, expose_value=False)  # every command takes it
def command(rule: str | None, output_format: str) -> None:
    """List the rules, or say what one means and what to do about it."""
    from dbt_contracts_gen.commands.explain import rules_named
    from dbt_contracts_gen.reports.rule_reference import rules_json, rules_markdown, rules_text

    render = {"text": rules_text, "markdown": rules_markdown, "json": rules_json}[output_format]
    click.echo(render(rules_named(rule)), nl=False)
