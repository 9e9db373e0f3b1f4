"""Who a change to a table or a column reaches. Only that table's descendants are analysed."""

from collections.abc import Hashable, Iterable, Iterator, Mapping

from dbt_contracts_gen.impact.spread import SPARED, Reach, Verdict, judge_read, spread, worst
from dbt_contracts_gen.impact.subscribers import Crossing, Subscribers, readers_beyond
from dbt_contracts_gen.model.consumer import Consumer, Read
from dbt_contracts_gen.model.graph import TABLE_KINDS, Graph, Node, NodeKind, words
from dbt_contracts_gen.model.impact import CONSUMER, Effect, Impact, Reader, worst_of_each
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.sql.lineage import Lineage

_PINNED = Verdict(Effect.UNAFFECTED, "is pinned to this version")


class Analysis:
    def __init__(
        self,
        graph: Graph,
        consumers: Iterable[Consumer] = (),
        subscribers: Subscribers | None = None,
    ) -> None:
        self.graph = graph
        self.lineage = Lineage(graph)
        every = (*consumers, *(subscribers.consumers if subscribers else ()))
        self.consumers = {consumer.party: consumer for consumer in every}
        self._subscribers = subscribers
        self._reads: dict[str, list[tuple[Consumer, Read]]] = {}
        self._steps: dict[Hashable, tuple[Verdict, Reach]] = {}
        for consumer in self.consumers.values():
            for read in consumer.reads:
                if node := graph.nearest(read.model, read.version):
                    self._reads.setdefault(node.id, []).append((consumer, read))

    def consumers_of(self, node: Node) -> list[Consumer]:
        return list({c.party: c for c, _ in self._reads.get(node.id, ())}.values())

    def impact(self, node: Node, column: str | None = None, unpinned_only: bool = False) -> Impact:
        """With `unpinned_only` the table stays, and only readers that name no version leave it."""
        return self.traced(node, column, unpinned_only)[0]

    def traced(
        self, node: Node, column: str | None, unpinned_only: bool = False
    ) -> tuple[Impact, Mapping[str, Reach]]:
        """With how far the change gets into each node."""
        start, inner = _start(node, column)
        reached = {node.id: start}
        readers = []
        descendants = self.graph.descendants([node.id])
        for child in descendants:
            direct = node.id in child.parents
            pinned = direct and node.version is not None and node.name not in child.unpinned
            stays = unpinned_only and (pinned or child.kind is NodeKind.SOURCE)
            via = [p for p in child.parents if p in reached and not (stays and p == node.id)]
            verdict, reach = (_PINNED if stays else SPARED), Reach(child)
            if via:
                verdict, reach = self._spread(child, {p: reached[p] for p in via})
            if reach:
                reached[child.id] = reach
            if inner and inner[-1] not in words(child.code).union(*child.parts.values()):
                verdict = _only_possible(verdict, inner)
            if child.kind is not NodeKind.SOURCE and child.consumer not in self.consumers:
                readers.append(
                    self._stored(child, _reader(child, verdict, reach, via, direct, pinned))
                )
        readers += self._declared([node, *descendants], reached, inner, unpinned_only)
        if beyond := self._beyond(node, reached, inner, unpinned_only):
            both = Impact(node.id, node.label, column, (*readers, *beyond))
            own = {reader.id: reader for reader in readers if reader.direct}
            readers = [
                replace(one, direct=True, pinned=own[one.id].pinned) if one.id in own else one
                for one in worst_of_each([both])
            ]
        readers.sort(key=Reader.order)
        return Impact(node.id, node.label, column, tuple(readers)), reached

    def _beyond(
        self, node: Node, reached: Mapping[str, Reach], inner: list[str], unpinned_only: bool
    ) -> list[Reader]:
        """The readers in the projects that subscribe to what the change has reached."""
        if self._subscribers is None:
            return []
        crossings = [
            Crossing(self._subscribers.project, consumer, read, reach, key == node.id)
            for key, reach in reached.items()
            for consumer, read in self._reads.get(key, ())
            if consumer.in_hub and not (unpinned_only and key == node.id and read.version)
        ]
        found = readers_beyond(self._subscribers, crossings)
        if not inner:
            return found
        doubts = ((one, _only_possible(Verdict(one.effect, one.reason), inner)) for one in found)
        return [replace(one, effect=to.effect, reason=to.reason) for one, to in doubts]

    def _stored(self, node: Node, reader: Reader) -> Reader:
        """A table that keeps its rows may need a column which its query only hands on."""
        if reader.names_column or not (reader.columns and node.storage) or node.project:
            return reader
        config = self.graph.load_entry(node.id).get("config") or {}
        follows = config.get("on_schema_change") in ("append_new_columns", "sync_all_columns")
        is_fixed = node.materialized == "incremental" and not follows
        is_named = not words(node.storage).isdisjoint(reader.columns)
        return replace(reader, names_column=is_fixed or is_named)

    def reads_directly(self, reader: Reader, table: Node) -> bool:
        """Another project's source is only its name for the table."""
        between = filter(None, map(self.graph.nodes.get, reader.via))
        sources = (node for node in between if node.kind is NodeKind.SOURCE)
        return reader.direct or any(table.id in source.parents for source in sources)

    def _spread(self, node: Node, parents: Mapping[str, Reach]) -> tuple[Verdict, Reach]:
        """One edit gives findings all down a chain, and their readers are mostly the same."""
        key = node.id, *(reach.key for reach in parents.values())
        if key not in self._steps:
            self._steps[key] = spread(node, parents, self.lineage)
        return self._steps[key]

    def _declared(
        self, nodes: list[Node], reached: Mapping[str, Reach], inner: list[str], unpinned_only: bool
    ) -> Iterator[Reader]:
        verdicts: dict[str, list[tuple[Verdict, Node, Read]]] = {}
        for node in nodes:
            for consumer, read in self._reads.get(node.id, ()):
                reach = reached.get(node.id, Reach(node))
                verdict = judge_read(read.columns, reach)
                if node is nodes[0] and unpinned_only and read.version:
                    verdict = _PINNED
                elif node is nodes[0] and inner and read.columns is not None:
                    path = [*reach.columns, *inner]
                    verdict = judge_read([c for c in read.columns if _overlap(c, path)], reach)
                elif inner:
                    verdict = _only_possible(verdict, inner)
                verdicts.setdefault(consumer.party, []).append((verdict, node, read))
        for party, found in verdicts.items():
            consumer = self.consumers[party]
            own = [read for _, node, read in found if node is nodes[0]]
            yield Reader(
                f"{CONSUMER}.{party}",
                consumer.name,
                CONSUMER,
                *worst(verdict for verdict, _, _ in found),
                owner=consumer.team,
                contact=consumer.contact,
                via=tuple(
                    n.id for verdict, n, _ in found if verdict.effect is not Effect.UNAFFECTED
                ),
                direct=bool(own),
                pinned=bool(own) and all(read.version for read in own),
                in_hub=consumer.in_hub,
            )


def _steps(column: str) -> list[str]:
    return [step.rstrip("[]{}") for step in column.lower().split(".")]


def _overlap(column: str, path: list[str]) -> bool:
    return all(one == other for one, other in zip(_steps(column), path, strict=False))


def _start(node: Node, column: str | None) -> tuple[Reach, list[str]]:
    """The changed table's reach, and the steps to the changed field inside its column."""
    if column is None:
        return Reach(node, rest=Effect.AFFECTED, why=f"reads {node.label}"), []
    top, *inner = _steps(column)
    if column.lower() in node.columns and top not in node.columns:  # a dot in the name itself
        return Reach(node, {top: True, column.lower(): True}), []
    return Reach(node, {top: True}), inner


def _only_possible(verdict: Verdict, inner: list[str]) -> Verdict:
    """Lineage follows whole columns, so it cannot be sure of a field inside one."""
    if verdict.effect is not Effect.AFFECTED:
        return verdict
    return Verdict(Effect.POSSIBLE, f"{verdict.reason}, and perhaps its field {'.'.join(inner)}")


def _reader(
    node: Node, verdict: Verdict, reach: Reach, via: list[str], direct: bool, pinned: bool
) -> Reader:
    reader = Reader(node.id, node.label, node.kind.value, *verdict, node.owner, node.contact)
    columns = sorted(filter(None, reach.columns)) if node.kind in TABLE_KINDS else []
    return replace(
        reader,
        project=node.project,
        columns=tuple(columns),
        via=tuple(via),
        direct=direct,
        pinned=pinned,
        names_column=reach.fails,
        refuses_column=node.has_dbt_contract and not set(columns).issubset(node.columns),
    )
