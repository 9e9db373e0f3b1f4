import click

EXAMPLES = """\b
Examples:
  dcg schema settings > .dcg/settings.schema.json
  dcg schema odcs > .dcg/odcs.schema.json
"""


@click.command(epilog=EXAMPLES)
@click.argument("kind", type=click.Choice(["settings", "dcs", "odcs"]))
def command(kind: str) -> None:
    """Print a JSON Schema for your editor.

    `settings` describes dcg.yml. `dcs` and `odcs` are the standards' own schemas, with our `dbt`
    keys added.
    """
    import json

    from dbt_contracts_gen.model.contract import Standard
    from dbt_contracts_gen.reports.json_schemas import contract_schema, settings_schema

    schema = settings_schema() if kind == "settings" else contract_schema(Standard(kind))
    click.echo(json.dumps(schema, indent=2))
