"""Which of the readers that a change hurts on the base branch the same change repairs."""

from collections.abc import Iterator

from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.model.graph import Node
from dbt_contracts_gen.model.impact import Effect, Impact, Reader
from dbt_contracts_gen.model.records import replace


def with_repairs(impact: Impact, before: Analysis, after: Analysis) -> Impact:
    """`after` has the branch's graph, with the base's consumers and other projects."""
    old, new = before.graph.nodes, after.graph.nodes
    own = [reader for reader in impact.hurt if not reader.party and reader.id in old]
    if all(_reading(old[one.id]) == _reading(new.get(one.id)) for one in own):
        return impact
    still = {reader.id: reader for reader in _still_hurt(impact, own, after)}
    gone = {node for node in (impact.id, *(reader.id for reader in own)) if node not in new}

    def now(reader: Reader) -> Reader:
        if reader.id in still and not reader.party:
            return replace(reader, names_column=still[reader.id].names_column)
        # Someone outside is not helped by the removal of what they read, or of their exposure.
        is_outside = reader.party or reader.kind == "exposure"
        is_stranded = is_outside and (reader.id in gone or not gone.isdisjoint(reader.via))
        if reader.effect is Effect.UNAFFECTED or reader.id in still or is_stranded:
            return reader
        return replace(reader, effect=Effect.UNAFFECTED, reason="is repaired", repaired=True)

    return replace(impact, readers=tuple(sorted(map(now, impact.readers), key=Reader.order)))


def _reading(node: Node | None) -> object:
    return node and (node.code, node.hooks, node.parents, node.parts, node.stated_columns)


def _still_hurt(impact: Impact, readers: list[Reader], after: Analysis) -> Iterator[Reader]:
    """With the readers of each column that a reader has dropped in its turn."""
    nodes = after.graph.nodes
    for reader in (reader for reader in readers if reader.columns and reader.id in nodes):
        kept = {name for name, _ in after.lineage.of(nodes[reader.id]).result.columns}
        for column in (name for name in reader.columns if name not in kept):
            yield from after.impact(nodes[reader.id], column).hurt
    if impact.id in nodes:
        yield from after.impact(nodes[impact.id], impact.column).hurt
