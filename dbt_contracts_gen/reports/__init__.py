"""A report as text, in each format that people and CI systems read."""

from importlib import import_module

from dbt_contracts_gen.model.report import Report


def render(report: Report, output_format: str) -> str:
    """Each format is the module `as_<format>`."""
    text: str = import_module(f"{__name__}.as_{output_format}").render(report)
    return text
