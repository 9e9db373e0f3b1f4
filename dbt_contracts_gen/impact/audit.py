"""Where contracts and readers do not line up."""

from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import Struct

from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.model.audit import Listing, Row
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.graph import Node, NodeKind
from dbt_contracts_gen.model.interface import Interface, Role
from dbt_contracts_gen.model.promises import Freshness

_INTERNAL_PREFIXES = ("stg_", "int_", "base_", "tmp_")
_READ_OUTSIDE = (NodeKind.EXPOSURE, NodeKind.SEMANTIC_MODEL, NodeKind.METRIC)


class _Model(Struct, frozen=True):
    node: Node
    contract: Contract | None
    built: Interface | None  # as dbt has it
    readers: tuple[str, ...]
    outside_readers: tuple[str, ...]

    @property
    def is_published(self) -> bool:
        return self.node.public or bool(self.outside_readers)

    @property
    def row(self) -> dict[str, str | int | None]:
        return {"model": self.node.label, "owner": self.node.owner}


def listings(
    analysis: Analysis, contracts: Sequence[Contract], built: Sequence[Interface], today: date
) -> tuple[Listing, ...]:
    """`built` are the project's models as its manifest has them."""
    models = list(_models(analysis, contracts, built))
    contracted = [model for model in models if model.contract]
    bare = (m.row | {"why": _why_published(m)} for m in models if m.is_published and not m.contract)
    internal = (m.row | {"why": why} for m in contracted if (why := _why_internal(m)))
    unread = (model.row for model in contracted if not model.readers)
    return (
        Listing("coverage", "Coverage by domain", tuple(_coverage(models)), is_fault=False),
        Listing("uncontracted", "Published models with no data contract", tuple(bare)),
        Listing("internal", "Contracts on internal models", tuple(internal)),
        Listing("unread", "Contracts with no known reader", tuple(unread)),
        Listing("untested_slas", "Service levels with no test", tuple(_untested(contracts, built))),
        Listing("overdue", "Overdue versions", tuple(_overdue(models, today))),
    )


def _models(
    analysis: Analysis, contracts: Sequence[Contract], built: Sequence[Interface]
) -> Iterator[_Model]:
    graph = analysis.graph
    tables = ((graph.nearest(t.name, t.version), c) for c in contracts for t in c.interfaces)
    contract_of = {node.id: contract for node, contract in tables if node}
    for table in sorted(built, key=lambda table: table.label):
        if node := graph.find(table.name, table.version):
            children = [graph.nodes[child] for child in graph.children[node.id]]
            declared = [consumer.name for consumer in analysis.consumers_of(node)]
            outside = [
                c.project or c.name for c in children if c.project or c.kind in _READ_OUTSIDE
            ]
            readers = (*declared, *(child.name for child in children))
            outside = sorted({*declared, *outside})
            yield _Model(node, contract_of.get(node.id), table, readers, tuple(outside))


def _why_published(model: _Model) -> str:
    readers = f"read by {', '.join(model.outside_readers)}" if model.outside_readers else None
    return "; ".join(filter(None, ("public" if model.node.public else None, readers)))


def _why_internal(model: _Model) -> str | None:
    if model.outside_readers:
        return None
    if model.node.name.startswith(_INTERNAL_PREFIXES):
        return "named as a staging or intermediate model"
    return "private" if model.built and model.built.access == "private" else None


def _untested(contracts: Sequence[Contract], built: Sequence[Interface]) -> Iterator[Row]:
    """A source has `dbt source freshness`. Drift tells of a missing retention or latency test."""
    fresh = (t for t in built if any(isinstance(p.guarantee, Freshness) for p in t.promises))
    tested = {(table.name, table.version) for table in fresh}
    for contract in contracts:
        tables = {table.name: table for table in contract.interfaces}
        for level in contract.service_levels:
            table = tables.get(level.model or "")
            if level.name != "freshness":
                if level.is_promise:
                    continue
                why = "no dbt test can hold it"
            elif table is None or level.duration is None:
                why = "it needs a column and a duration"
            elif table.role is Role.MODEL and (table.name, table.version) not in tested:
                why = "its test is missing: run `dcg generate`"
            else:
                continue
            yield {"contract": contract.file, "level": level.name, "value": level.text, "why": why}


def _overdue(models: Sequence[_Model], today: date) -> Iterator[Row]:
    for model in models:
        day = model.built.deprecation_date if model.built else None
        if day and day < today:
            readers = ", ".join(sorted(set(model.readers)))
            yield model.row | {"due": str(day), "days": (today - day).days, "readers": readers}


def _coverage(models: Sequence[_Model]) -> Iterator[Row]:
    counted = [model for model in models if model.is_published or model.contract]
    # A group's models without a contract belong to the domain of those that have one.
    domains = {
        model.built.group: model.contract.domain
        for model in counted
        if model.built and model.built.group and model.contract and model.contract.domain
    }
    by_domain: dict[str, list[bool]] = {}
    for model in counted:
        group = model.built.group if model.built else None
        domain = (model.contract and model.contract.domain) or domains.get(group or "") or group
        folder = (model.node.file or "").replace("\\", "/").split("/")[1:-1]
        name = domain or (folder[-1] if folder else "none")
        by_domain.setdefault(name, []).append(model.contract is not None)
    for name, marks in sorted(by_domain.items()):
        percent = 100 * sum(marks) // len(marks)
        yield {
            "domain": name,
            "published": len(marks),
            "contracted": sum(marks),
            "percent": percent,
        }
