"""Trace a column back to its sources."""

from dbt_contracts_gen.model.graph import Node, NodeKind
from dbt_contracts_gen.model.impact import Upstream
from dbt_contracts_gen.sql.lineage import Lineage
from dbt_contracts_gen.sql.relations import EVERY, Origin

_DEEPEST = 100


class UpstreamTracer:
    def __init__(self, lineage: Lineage, contracted: frozenset[str] = frozenset()) -> None:
        """`contracted` holds the ids of the tables that have a data contract."""
        self._lineage, self._contracted = lineage, contracted
        self._nodes = lineage.graph.nodes
        self._has: dict[tuple[str, str], bool | None] = {}

    def trace(self, node: Node, column: str | None) -> Upstream:
        """Without a column, the whole table is traced."""
        return self._step(node, column and column.lower(), True, set(), 0)

    def has(self, node: Node, column: str, depth: int = 0) -> bool | None:
        """Whether the table has the column. None when we cannot tell."""
        if (node.id, column) not in self._has:
            self._has[node.id, column] = None
            self._has[node.id, column] = self._find_out(node, column, depth)
        return self._has[node.id, column]

    def _find_out(self, node: Node, column: str, depth: int) -> bool | None:
        if column in node.columns:
            return True
        if _is_loaded(node) or depth > _DEEPEST or self._lineage.of(node).problem:
            return None
        result = self._lineage.of(node).result
        if result.lists(column):
            return True
        stars = (star.node for star in result.stars if column not in star.hidden)
        answers = {self.has(self._nodes[n], column, depth + 1) if n else None for n in stars}
        if node.kind is NodeKind.SNAPSHOT and column.startswith("dbt_"):
            answers.add(None)
        return True if True in answers else None if None in answers else False

    def _step(
        self, node: Node, column: str | None, certain: bool, seen: set[Origin], depth: int
    ) -> Upstream:
        note, origins = None, []
        key = Origin(node.id, column or EVERY)
        if _is_loaded(node):
            pass
        elif key in seen:
            note = "traced above"
        elif depth > _DEEPEST:
            note = "too deep to follow"
        elif column is None or (note := self._lineage.of(node).problem):
            origins = [Origin(parent, EVERY, column is None) for parent in node.parents]
        else:
            origins = self._origins(node, column)
            note = None if origins else "not made from any column of a parent"
        seen.add(key)
        inputs = tuple(
            self._step(self._nodes[parent], None if name == EVERY else name, sure, seen, depth + 1)
            for parent, name, sure, _ in origins
        )
        contracted = node.enforced or node.id in self._contracted
        return Upstream(node.label, column, node.kind.value, contracted, certain, note, inputs)

    def _origins(self, node: Node, column: str) -> list[Origin]:
        """A name without a table could belong to any parent, so ask which of them has it."""
        origins = self._lineage.of(node).result.origins(column)
        answers = {o: o.column == EVERY or self.has(self._nodes[o.node], o.column) for o in origins}
        placed = {origin.column for origin, answer in answers.items() if answer}
        kept = [o for o, has in answers.items() if has or (has is None and o.column not in placed)]
        kept = [origin for origin in kept if origin.certain or answers[origin]] or kept
        found: dict[tuple[str, str], bool] = {}
        for origin in kept:
            rivals = {other.node for other in kept if other.column == origin.column}
            certain = origin.certain and bool(answers[origin] or len(rivals) == 1)
            found[origin[:2]] = found.get(origin[:2], False) or certain
        return [Origin(*place, certain) for place, certain in sorted(found.items())]


def _is_loaded(node: Node) -> bool:
    """Whether the data comes from outside the project."""
    return node.kind in (NodeKind.SOURCE, NodeKind.SEED) or not (node.code or node.compiled)
