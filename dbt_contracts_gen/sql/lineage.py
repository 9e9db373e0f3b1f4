"""The column lineage of a project's models, worked out for each only when it is asked for."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING

from msgspec import Struct, field

from dbt_contracts_gen import sql
from dbt_contracts_gen.model.graph import Graph, Node, words
from dbt_contracts_gen.sql.answers import Unresolved
from dbt_contracts_gen.sql.relations import NOTHING, Origins, Relation, merged, side_by_side

if TYPE_CHECKING:
    from dbt_contracts_gen.sql.render import Renderer

_BRANCHES = re.compile(r"\{%-?\s*(if|endif)\b")
_TAGS = re.compile(r"\{[{%]-?(?!-?\s*(?:config|ref|source)\b)(.*?)[%}]\}", re.DOTALL)
_COMMENTS = re.compile(r"\{#.*?#\}", re.DOTALL)


class ModelLineage(Struct, frozen=True):
    result: Relation
    named: Origins = NOTHING
    parents: frozenset[str] = frozenset()  # those that its SQL was seen to read
    # Words in hooks and in Jinja, which may stand for SQL that we did not see.
    unsure: frozenset[str] = frozenset()
    # The parents that only a hook or a foreign key refers to, and the words that go with them.
    aside: Mapping[str, frozenset[str]] = field(default_factory=dict)
    problem: str | None = None  # why nothing is known


class Lineage:
    def __init__(self, graph: Graph, *, values_only: bool = False) -> None:
        self.graph, self._values_only = graph, values_only
        self._known: dict[str, ModelLineage] = {}

    def of(self, node: Node) -> ModelLineage:
        if node.id not in self._known:
            self._known[node.id] = self._trace(node)
        return self._known[node.id]

    @cached_property
    def _renderer(self) -> "Renderer":
        return sql.Listings(self.graph).models.renderer

    def _trace(self, node: Node) -> ModelLineage:
        if not node.is_sql:
            return ModelLineage(Relation(), problem="it is a Python model")
        try:
            rendering = None if node.compiled else self._renderer.render(node, stars=True)
            texts = (
                dict.fromkeys(v.sql for v in rendering.variants) if rendering else [node.compiled]
            )
            find_parent = partial(self._renderer.parent_at, node)
            traces = [
                sql.trace_query(text or "", self._renderer.dialect, find_parent, self._values_only)
                for text in texts
            ]
        except Unresolved as error:
            return ModelLineage(Relation(), problem=str(error))
        seen = frozenset().union(*(traced.parents for traced in traces))
        # dbt may have compiled it from what the warehouse said about a column.
        in_tags = " ".join(_TAGS.findall(node.code)) if node.compiled else ""
        asked = " ".join(rendering.queries) if rendering else ""
        return ModelLineage(
            side_by_side(traced.result for traced in traces),
            merged(traced.named for traced in traces),
            seen,
            words(f"{node.hooks} {_in_branches(node.code)} {in_tags} {asked}"),
            dict(self._aside(node, seen)),
        )

    def _aside(self, node: Node, seen: frozenset[str]) -> Iterator[tuple[str, frozenset[str]]]:
        around = words(f"{node.hooks} {node.foreign_keys}")
        for parent in (self.graph.nodes[parent] for parent in node.parents if parent not in seen):
            name = parent.name.rpartition(".")[2]
            if name.lower() in around - words(node.code):
                # A hook's work is done in macros: those that it calls, or that name the parent.
                texts = [text for macro, text in self._own_macros if macro.lower() in around]
                for _, text in self._own_macros if node.hooks else ():
                    texts += (line for line in text.splitlines() if name in line)
                yield parent.id, around | words(" ".join(texts))

    @cached_property
    def _own_macros(self) -> list[tuple[str, str]]:
        return list(self._renderer.lookup.macros.get(self.graph.project, {}).items())


def _in_branches(code: str) -> str:
    pieces = _BRANCHES.split(_COMMENTS.sub("", code))
    depth, inside = 0, []
    for tag, text in zip(pieces[1::2], pieces[2::2], strict=True):
        depth += 1 if tag == "if" else -1
        if depth > 0:
            inside.append(text.partition("%}")[2])
    return " ".join(inside)
