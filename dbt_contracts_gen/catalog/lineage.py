"""The tables and consumers around one table, laid out in columns from left to right."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from msgspec import Struct

from dbt_contracts_gen.catalog.content import Catalog
from dbt_contracts_gen.health.states import State
from dbt_contracts_gen.health.tables import MonitoredTable, page_name
from dbt_contracts_gen.model.consumer import Consumer
from dbt_contracts_gen.model.graph import Node, NodeKind
from dbt_contracts_gen.model.records import replace

STEPS_UP, STEPS_DOWN, MOST_ROWS = 2, 3, 7
WIDTH, HEIGHT, COLUMN_GAP, ROW_GAP, PADDING = 172, 48, 40, 14, 4
_LONGEST_NAME, _LONGEST_NOTE = 21, 27


class Box(Struct, frozen=True):
    name: str
    note: str
    role: str  # self, table, consumer or more
    page: str | None = None
    state: State | None = None
    x: float = 0
    y: float = 0

    @property
    def short_name(self) -> str:
        return _shortened(self.name, _LONGEST_NAME)

    @property
    def short_note(self) -> str:
        return _shortened(self.note, _LONGEST_NOTE)


class Picture(Struct, frozen=True):
    width: int
    height: int
    boxes: tuple[Box, ...]
    curves: tuple[str, ...]  # SVG paths
    box_size: tuple[int, int] = (WIDTH, HEIGHT)


class Neighbours(Protocol):
    def parents(self, key: str) -> Iterable[str]: ...

    def readers(self, key: str) -> Iterable[str]: ...

    def box(self, key: str) -> Box: ...


def picture(catalog: Catalog, table: MonitoredTable) -> Picture | None:
    return laid_out(table.node, _Neighbours(catalog, table))


def laid_out(table: str, around: Neighbours) -> Picture | None:
    """None when nothing is known to feed the table or read it."""
    seen = {table}
    before = list(_steps(table, around.parents, STEPS_UP, seen))
    after = list(_steps(table, around.readers, STEPS_DOWN, seen))
    if not before and not after:
        return None
    columns = [*reversed(before), ([table], 0), *after]
    tallest = max(len(keys) + bool(more) for keys, more in columns)
    placed: dict[str, Box] = {}
    for index, (keys, more) in enumerate(columns):
        boxes = {key: around.box(key) for key in keys}
        if more:
            boxes[f"more {index}"] = Box(f"and {more:,} more", "", "more")
        for row, (key, box) in enumerate(boxes.items()):
            y = (row + (tallest - len(boxes)) / 2) * (HEIGHT + ROW_GAP)
            placed[key] = replace(box, x=PADDING + index * (WIDTH + COLUMN_GAP), y=PADDING + y)
    edges = ((key, reader) for key in placed for reader in around.readers(key) if reader in placed)
    return Picture(
        width=len(columns) * (WIDTH + COLUMN_GAP) - COLUMN_GAP + 2 * PADDING,
        height=tallest * (HEIGHT + ROW_GAP) - ROW_GAP + 2 * PADDING,
        boxes=tuple(placed.values()),
        curves=tuple(_curve(placed[a], placed[b]) for a, b in edges if placed[a].x < placed[b].x),
    )


def _steps(
    start: str, next_to: Callable[[str], Iterable[str]], count: int, seen: set[str]
) -> Iterator[tuple[list[str], int]]:
    """Each step's nodes, and how many more there are."""
    front = [start]
    for _ in range(count):
        found = list(dict.fromkeys(key for one in front for key in next_to(one) if key not in seen))
        if not found:
            return
        seen.update(found)
        front = found if len(found) <= MOST_ROWS else found[: MOST_ROWS - 1]
        yield front, len(found) - len(front)


class _Neighbours:
    def __init__(self, catalog: Catalog, table: MonitoredTable) -> None:
        self._catalog = catalog
        self._table = table
        self._graph = catalog.readership.graph
        self._consumers: dict[str, Consumer] = {}

    def parents(self, key: str) -> Iterable[str]:
        node = self._node(key)
        return node.parents if node else ()

    def readers(self, key: str) -> list[str]:
        """Declared consumers come first, so that they are the last to be left out."""
        readership, node = self._catalog.readership, self._node(key)
        consumers = readership.direct(self._table) if key == self._table.node else []
        if node and not consumers:
            consumers = readership.analysis.consumers_of(node)
        named = {f"consumer {consumer.party}": consumer for consumer in consumers}
        self._consumers |= named
        if not node or not self._graph:
            return list(named)
        children = (self._graph.nodes[child] for child in self._graph.children[key])
        return [
            *named,
            *(c.id for c in children if c.consumer not in readership.analysis.consumers),
        ]

    def box(self, key: str) -> Box:
        if consumer := self._consumers.get(key):
            return Box(consumer.name, consumer.team, "consumer")
        if found := self._catalog.by_node.get(key):
            table = found.table
            if table is self._table:
                return Box(table.key, table.owner, "self", state=found.state)
            return Box(table.key, table.owner, "table", page_name(table.key), found.state)
        node = self._node(key)
        assert node is not None
        role = "consumer" if node.kind is NodeKind.EXPOSURE else "table"
        return Box(node.label, node.owner or node.kind.value, role)

    def _node(self, key: str) -> Node | None:
        return self._graph.nodes.get(key) if self._graph else None


def _curve(start: Box, end: Box) -> str:
    x1, y1, x2, y2 = start.x + WIDTH, start.y + HEIGHT / 2, end.x, end.y + HEIGHT / 2
    middle = (x1 + x2) / 2
    return f"M{x1:g} {y1:g}C{middle:g} {y1:g} {middle:g} {y2:g} {x2:g} {y2:g}"


def _shortened(text: str, size: int) -> str:
    """Names differ at both ends, so the middle goes."""
    return text if len(text) <= size else f"{text[: size - 8]}…{text[-7:]}"
