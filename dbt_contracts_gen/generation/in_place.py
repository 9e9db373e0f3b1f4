"""`generate.in_place`: contracts written by hand leave the models that they find as they are."""

from collections import Counter
from collections.abc import Container, Sequence

from dbt_contracts_gen.generation.merge.properties import Properties
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.interface import Interface, Role
from dbt_contracts_gen.model.records import replace


def in_place(
    contracts: Sequence[Contract], properties: Properties, model_files: Container[str]
) -> tuple[Contract, ...]:
    counts = Counter(table.name for contract in contracts for table in contract.interfaces)
    properties.load_mentions(counts)

    def placed(table: Interface) -> Interface:
        keys, found = table.keys, properties.entries.get(("models", table.name))
        is_open = (keys.in_place, keys.versioned, keys.version) == (None, True, None)
        is_alone = counts[table.name] == 1 and not (found and found.entry.get("versions"))
        if is_open and is_alone and table.role is Role.MODEL and table.name in model_files:
            return replace(table, version=None, keys=replace(keys, in_place=True))
        return table

    return tuple(replace(c, interfaces=tuple(map(placed, c.interfaces))) for c in contracts)
