"""The column lineage of a project's models, worked out for each only when it is asked for."""

import re
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.impact.relations import NOTHING, Origins, Relation, merged, side_by_side
from dbt_contracts_gen.model.graph import Graph, Node
from dbt_contracts_gen.readers.manifest_graph import words

if TYPE_CHECKING:
    from dbt_contracts_gen.impact.templating import Renderer

_BRANCHES = re.compile(r"\{%-?\s*(if|endif)\b")
_COMMENTS = re.compile(r"\{#.*?#\}", re.DOTALL)


@dataclass(frozen=True, slots=True)
class ModelLineage:
    result: Relation
    named: Origins = NOTHING
    parents: frozenset[str] = frozenset()  # those that its SQL was seen to read
    # Words in hooks and in Jinja branches, which another run may turn into SQL that we did not see.
    unsure: frozenset[str] = frozenset()
    problem: str | None = None  # why nothing is known


class Lineage:
    def __init__(self, graph: Graph, *, values_only: bool = False) -> None:
        self.graph, self._values_only = graph, values_only
        adapter = find_adapter(graph.adapter or "")
        self._dialect = adapter.dialect if adapter else None
        self._known: dict[str, ModelLineage] = {}

    def of(self, node: Node) -> ModelLineage:
        if node.id not in self._known:
            self._known[node.id] = self._trace(node)
        return self._known[node.id]

    @cached_property
    def _renderer(self) -> "Renderer":
        from dbt_contracts_gen.impact.templating import Renderer

        return Renderer(self.graph)

    def _trace(self, node: Node) -> ModelLineage:
        from dbt_contracts_gen.impact.sql import Unresolved, trace

        if not node.is_sql:
            return ModelLineage(Relation(), problem="it is a Python model")
        try:
            texts = [node.compiled] if node.compiled else self._renderer.variants(node)
            find_parent = partial(self._find_parent, node)
            traces = [trace(sql, self._dialect, find_parent, self._values_only) for sql in texts]
        except Unresolved as error:
            return ModelLineage(Relation(), problem=str(error))
        return ModelLineage(
            side_by_side(traced.result for traced in traces),
            merged(traced.named for traced in traces),
            frozenset().union(*(traced.parents for traced in traces)),
            words(f"{node.hooks} {_in_branches(node.code)}"),
        )

    def _find_parent(self, node: Node, database: str, schema: str, table: str) -> str | None:
        if rendered := re.fullmatch(r"dcg_parent_(\d+)", schema):
            return node.parents[int(rendered[1])]
        if schema == "dcg_this":
            return None
        parents = [self.graph.nodes[parent] for parent in node.parents]
        if table.startswith("__dbt__cte__"):
            table = table.removeprefix("__dbt__cte__")
            found = [p for p in parents if table in (p.address[2], p.name.lower())]
        else:
            found = [p for p in parents if p.address[2] == table]
        # Another project's manifest may have been compiled for another target, so the schema and
        # the database only tell namesakes apart.
        if len(found) > 1:
            found = [p for p in found if p.address[1] == schema and database in ("", p.address[0])]
        return found[0].id if len(found) == 1 else None


def _in_branches(code: str) -> str:
    pieces = _BRANCHES.split(_COMMENTS.sub("", code))
    depth, inside = 0, []
    for tag, text in zip(pieces[1::2], pieces[2::2], strict=True):
        depth += 1 if tag == "if" else -1
        if depth > 0:
            inside.append(text.partition("%}")[2])
    return " ".join(inside)
