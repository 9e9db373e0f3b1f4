"""What a plug-in rule yields."""

from dataclasses import dataclass

from dbt_contracts_gen.model.interface import Column, Interface


@dataclass(frozen=True, slots=True)
class Violation:
    message: str
    help: str
    model: Interface | None = None
    column: Column | None = None
    blocks: bool = True
