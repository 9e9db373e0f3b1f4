"""Bring a contract up to its model: the new columns, and the version that says so."""

from collections.abc import Sequence
from datetime import date

from dbt_contracts_gen.adapters.adapter import Adapter
from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.adoption.new_columns import NewColumn
from dbt_contracts_gen.compare.contracts import major_of
from dbt_contracts_gen.contracts.editing import ContractData, editing_contract
from dbt_contracts_gen.contracts.writing.dcs import write_dcs
from dbt_contracts_gen.contracts.writing.odcs import write_odcs
from dbt_contracts_gen.gate.one_contract import diff_pair
from dbt_contracts_gen.lifecycle.shaping import retype
from dbt_contracts_gen.lifecycle.work import Refusal
from dbt_contracts_gen.model.contract import Contract, Standard
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Severity
from dbt_contracts_gen.model.interface import Column, Interface
from dbt_contracts_gen.model.semver import Bump, parse_version
from dbt_contracts_gen.system.pending import PendingTree
from dbt_contracts_gen.yamlio.data import Entry
from dbt_contracts_gen.yamlio.splice.values import load_values


def refusal(model: str, breaks: Sequence[str]) -> Refusal:
    listed = "".join(f"\n  {text}" for text in breaks[:10])
    return Refusal(
        f"This would break the readers of {model}, so nothing was written:{listed}\n"
        f"Undo that, or make the change in a new version with `dcg migrate {model}`."
    )


def add_columns(
    pending: PendingTree,
    contract: Contract,
    table: Interface,
    new: Sequence[NewColumn],
    adapter: Adapter,
) -> None:
    """Each goes where the query has it, so that two branches seldom edit the same line."""
    with editing_contract(pending, contract) as editor:
        model = editor.node(table.location)
        key = "fields" if editor.is_dcs else "properties"
        present = model.get(key) or {}
        items = list(present.items()) if editor.is_dcs else [("", node) for node in present]
        order = [column.name.lower() for column in table.columns]
        for column in new:
            is_placed = column.after in order and len(order) == len(items)
            place = order.index(column.after or "") + 1 if is_placed else len(items)
            place = 0 if column.after == "" else place
            items.insert(place, (column.name, _node(editor, column, adapter)))
            order.insert(place, column.name.lower())
        model[key] = dict(items) if editor.is_dcs else [node for _, node in items]


def _node(editor: ContractData, new: NewColumn, adapter: Adapter) -> Entry:
    text = new.data_type or ""
    column = Column(new.name, parse_type(text, adapter.name), written_type=text)
    node: Entry = {} if editor.is_dcs else {"name": new.name}
    try:
        retype(editor, node, column, text, adapter)
    except DcgError:  # no plain type, so it takes all that the format can say
        alone = Contract(
            "a", "1.0.0", "", Standard.ODCS, interfaces=(Interface("a", "1", (column,)),)
        )
        data = load_values((write_dcs if editor.is_dcs else write_odcs)(alone).text, "")
        node = (
            data["models"]["a"]["fields"][new.name]
            if editor.is_dcs
            else data["schema"][0]["properties"][0]
        )
    return node | ({"description": new.description} if new.description else {})


def raise_version(
    pending: PendingTree, contract: Contract, earlier: Sequence[Contract], today: date, adapter: str
) -> str | None:
    """To what its changes since the base branch need. Returns the new version, if it takes one."""
    same = (c for c in earlier if c.id == contract.id and major_of(c) == major_of(contract))
    if (before := next(same, None)) is None or before.is_draft:
        return None
    findings, needed = diff_pair(before, contract, today, adapter, None)
    if needed is Bump.MAJOR:
        breaks = [f for f in findings if f.severity is Severity.ERROR and f.bump is Bump.MAJOR]
        model = next((f.model for f in breaks if f.model), contract.interfaces[0].name)
        raise refusal(model, [finding.message for finding in breaks])
    was, now = parse_version(before.version), parse_version(contract.version)
    if not (was and now) or (now > was and was.bump_to(now) >= needed) or not needed:
        return None
    with editing_contract(pending, contract) as editor:
        editor.set_fact("version", was.bumped(needed))
    return was.bumped(needed)
