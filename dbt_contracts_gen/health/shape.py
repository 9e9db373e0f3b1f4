"""A table as the warehouse has it, against its contract: finds changes made outside dbt."""

from dbt_contracts_gen.adapters import get_adapter
from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.compare.types import may_be_same
from dbt_contracts_gen.health.tables import SHAPE, MonitoredTable
from dbt_contracts_gen.model.runs import Observation, Outcome, WarehouseCatalog

MOST_FAULTS = 10


def observe_shape(table: MonitoredTable, catalog: WarehouseCatalog, adapter: str) -> Observation:
    actual = catalog.tables.get(table.node)
    if actual is None:
        detail = "the table is not in catalog.json"
        return Observation(table.key, SHAPE, Outcome.SKIPPED, catalog.at, detail=detail)
    found = {name.lower(): text for name, text in actual.items()}
    faults = []
    for name, promised in table.types.items():
        text = found.pop(name.lower(), None)
        if text is None:
            faults.append(f"{name} is missing")
        elif not _is_same(promised, text, adapter):
            faults.append(f"{name} is {text}, not {promised}")
    outcome = Outcome.FAIL if faults else Outcome.PASS
    if table.is_model and table.interface.enforced:
        # BigQuery also lists each nested field, under a dotted name.
        faults += (f"{name} is not in the contract" for name in found if "." not in name)
    if faults and outcome is Outcome.PASS:
        outcome = Outcome.WARN
    detail = "; ".join(faults[:MOST_FAULTS]) + "; ..." * (len(faults) > MOST_FAULTS)
    return Observation(table.key, SHAPE, outcome, catalog.at, detail=detail or None)


def _is_same(promised: str, listed: str, adapter: str) -> bool:
    wanted = parse_type(promised, adapter)
    if kinds := get_adapter(adapter).catalog_kinds.get(listed):
        return wanted.kind in kinds
    return may_be_same(wanted, parse_type(listed, adapter), sized="(" in listed)
