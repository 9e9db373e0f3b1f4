"""Work out what this project makes of another's table, for that project's gate to read."""

from collections.abc import Iterable, Sequence

from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.model.graph import Node
from dbt_contracts_gen.model.impact import Effect, Reader
from dbt_contracts_gen.model.usage import ANY_COLUMN, TABLE, Hit, Usage, UsageReader, joined


def is_first_to_fail(reader: Reader) -> bool:
    """A test further down never runs once its model has failed."""
    return reader.direct or not reader.kind.endswith("test")


def usage_of(analysis: Analysis, names: Sequence[Node], columns: Iterable[str]) -> Usage:
    """`names` are the nodes that stand for the table here: a source, or a cross-project ref."""
    readers: dict[str, UsageReader] = {}
    own = {node.id for node in names}

    def hits(column: str | None) -> dict[str, Hit]:
        found: dict[str, Hit] = {}
        for start in names:
            impact, reached = analysis.traced(start, column)
            for reader in filter(is_first_to_fail, impact.hurt):
                node, reach = analysis.graph.nodes.get(reader.id), reached.get(reader.id)
                readers[reader.id] = UsageReader(
                    node.name if node else reader.name,
                    reader.kind,
                    node.version if node else None,
                    bool(node and node.version and node.version == node.latest_version),
                    reader.owner,
                    reader.contact,
                    node.columns if node and column == ANY_COLUMN and reader.refuses_column else (),
                )
                hit = Hit(
                    reader.effect,
                    reader.reason,
                    tuple(TABLE if parent in own else parent for parent in reader.via),
                    dict(sorted(reach.columns.items())) if reach else {},
                    reach.rest if reach else Effect.UNAFFECTED,
                    reach.why if reach else "",
                    reader.names_column,
                )
                found[reader.id] = joined(found[reader.id], hit) if reader.id in found else hit
        return found

    whole = hits(None)
    # Any other column comes last, because only it shows which readers would refuse a new one.
    by_column = {name.lower(): hits(name) for name in (*columns, ANY_COLUMN)}
    return Usage(readers=readers, whole=whole, columns=by_column)


def columns_read(usage: Usage) -> list[str] | None:
    """None when nothing reads the table, or something may read any column of it."""
    others = usage.columns.get(ANY_COLUMN, {}).values()
    if not usage.whole or any(TABLE in hit.via and hit.effect is Effect.POSSIBLE for hit in others):
        return None
    return [name for name, hits in usage.columns.items() if hits and name != ANY_COLUMN]
