"""The columns that a model has and its contract lacks, and those that the model has lost."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dbt_contracts_gen import sql
from dbt_contracts_gen.adapters.type_writing import Unwritable
from dbt_contracts_gen.generation.merge.statements import is_enforced
from dbt_contracts_gen.model.graph import Graph, Node
from dbt_contracts_gen.model.interface import Interface
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.semver import dbt_version
from dbt_contracts_gen.model.types import DataType
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.yamlio.data import Entry, children

_NOT_CODE = re.compile(r"'[^']*'|--[^\n]*|/\*.*?\*/|\{#.*?#\}", re.DOTALL)


class NewColumn(NamedTuple):
    name: str
    data_type: str | None  # as the warehouse spells it; None if nothing tells
    description: str | None
    after: str | None  # the column that it follows in the query; empty for the first place


@dataclass(frozen=True)
class ColumnReader:
    project: Project

    def breaks(self, table: Interface) -> Iterator[tuple[str, str]]:
        """Each column that the query does not give as promised, and how."""
        for misfit in self._outputs.misfits(node) if (node := self._node(table)) else ():
            subject = f"{table.label}.{misfit.column}"
            if misfit.kind == "lacks":
                yield misfit.column, f"the query does not give {subject}"
            elif misfit.kind == "type":
                yield (
                    misfit.column,
                    f"{subject} is {misfit.promised}, and the query gives {misfit.found}",
                )

    def is_known(self, table: Interface) -> bool:
        node = self._node(table)
        return bool(node and self._outputs.of(node).is_whole)

    def new(self, table: Interface) -> Iterator[NewColumn]:
        if (node := self._node(table)) is None:
            return
        output, written = self._outputs.of(node), self._written(table)
        stored = self._graph.facts.load_catalog().get(node.id, {})
        seen = {name.lower(): text for name, text in stored.items() if "." not in name}
        inferred = {name.lower(): t for name, t in (output.types | output.handed_on).items()}
        order = list(inferred)
        names = order if output.is_whole else list(dict.fromkeys((*order, *written, *seen)))
        promised = {column.name.lower() for column in table.columns}
        for name in (name for name in names if name not in promised):
            said = written.get(name, {})
            data_type = said.get("data_type") or self._spelled(inferred.get(name)) or seen.get(name)
            words = said.get("description")
            place = order.index(name) if name in order else None
            yield NewColumn(
                str(said.get("name") or self._as_typed(name, node)),
                data_type and str(data_type),
                words if isinstance(words, str) and "{" not in words else None,
                None if place is None else order[place - 1] if place else "",
            )

    def _written(self, table: Interface) -> dict[str, Entry]:
        """What the user says of each column in the dbt YAML."""
        found = self.project.properties.entries.get(("models", table.name))
        parts = found.users_part if found else {}
        own = (
            p
            for p in parts
            if p.column and "name" in parts[p] and p.version in (None, table.version)
        )
        return {str(place.column).lower(): parts[place] for place in own}

    def _spelled(self, type_: DataType | None) -> str | None:
        try:
            return self.project.adapter.render(type_) if type_ else None
        except Unwritable:
            return None

    def _as_typed(self, name: str, node: Node) -> str:
        """Some warehouses keep a name's case, and dbt then compares it."""
        nodes = (node, *(self._graph.nodes[parent] for parent in node.parents))
        codes = [_NOT_CODE.sub(" ", one.code) for one in nodes]
        word = re.escape(name)
        patterns = rf"""(?i)\bas\s+["`]?({word})\b(?!\s*[()])""", rf"(?i)\b({word})\b(?!\s*[()])"
        spellings = (re.findall(pattern, code) for pattern in patterns for code in codes)
        return next((str(found[-1]) for found in spellings if found), name)

    def _node(self, table: Interface) -> Node | None:
        return _node_of(self._graph, table.name, table.version)

    @cached_property
    def _graph(self) -> Graph:
        """With each contracted model's columns as `generate` will write them."""
        graph = self.project.graph_of_files
        nodes = dict(graph.nodes)
        for entry in (
            m.entry for m in self.project.plan(upgrade=False).lowered.models if not m.source
        ):
            for part in children(entry, "versions") or [entry]:
                if node := _node_of(graph, entry["name"], dbt_version(part.get("v"))):
                    names = (
                        (f'"{c["name"]}"' if c.get("quote") else c["name"], c["data_type"])
                        for c in part["columns"]
                    )
                    nodes[node.id] = replace(
                        node, declared=tuple(names), has_dbt_contract=is_enforced(part, entry)
                    )
        return replace(graph, nodes=nodes)

    @cached_property
    def _outputs(self) -> "sql.Outputs":
        return sql.Outputs(self._graph)


def _node_of(graph: Graph, name: str, version: str | None) -> Node | None:
    return next(
        (node for node in graph.tables.get(name, ()) if node.version in (version, None)), None
    )
