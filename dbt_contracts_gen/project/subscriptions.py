"""What this project reads of the tables that it subscribes to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.layout import HubRead
from dbt_contracts_gen.hub.pins import Subscription
from dbt_contracts_gen.hub.releases import table_of
from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.impact.usage import usage_of
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.graph import Node, NodeKind
from dbt_contracts_gen.model.impact import Impact
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.usage import Usage
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.sql.relations import EVERY


def source_tables(project: Project) -> Mapping[tuple[str, str], str]:
    """The warehouse's name for each table of each dbt source."""
    if not project.is_dbt:
        return {}
    project.properties.load_containing("sources")
    return {
        (key[1], key[2]): str(found.entry.get("identifier") or key[2])
        for key, found in project.properties.entries.items()
        if key[0] == "sources" and len(key) == 3
    }


def refuse_stale_sources(project: Project, subscriptions: Iterable[Subscription]) -> None:
    """The hub must not be told of a move that dbt has not made."""
    in_dbt = source_tables(project)
    for one in subscriptions:
        key, wanted = (one.entry.source.name, one.name), one.identifier
        if in_dbt.get(key, wanted) != wanted:
            cause = f"dbt's source {'.'.join(key)} is still the table {in_dbt[key]}, not {wanted}"
            raise DcgError(cause, "run `dcg generate`", Location(one.file))


@dataclass(frozen=True)
class OwnReads:
    analysis: Analysis

    @classmethod
    def ask(cls, project: Project, notes: list[str]) -> "OwnReads":
        """dbt cannot parse a project that names a source before it is subscribed to."""
        try:
            return cls(project.analysis(project.manifest_if_dbt))
        except DcgError as error:
            if project.manifest_file or not project.is_dbt:
                raise
            why = error.cause.partition("\n")[0].rstrip(":")
            notes.append(f"{why}, so lineage was worked out from the project's files")
            return cls(project.analysis(project.manifest_of_files))

    def usage(self, one: Subscription) -> Usage:
        promised = (column.name for column in table_of(one.release).columns)
        columns = dict.fromkeys((*promised, *self.unpromised(one)))
        return usage_of(self.analysis, self._nodes(one), columns)

    def impacts(self, one: Subscription, column: str | None) -> list[Impact]:
        return [self.analysis.impact(node, column) for node in self._nodes(one)]

    def unpromised(self, one: Subscription) -> list[str]:
        """The columns that a model is sure to read, and the contract does not have."""
        graph, nodes = self.analysis.graph, {node.id for node in self._nodes(one)}
        children = (graph.nodes[child] for node in nodes for child in graph.children[node])
        lineages = (self.analysis.lineage.of(child) for child in children if child.code)
        origins = (
            origin for found in lineages if len(found.parents) == 1 for origin in found.named
        )
        named = {origin.column for origin in origins if origin.certain and origin.node in nodes}
        promised = {column.name.lower() for column in table_of(one.release).columns}
        return sorted(named - promised - {EVERY})

    def for_hub(self, one: Subscription) -> HubRead:
        graph, model = self.analysis.graph, one.entry.model
        others = {node.id for node in graph.tables.get(model, ()) if node.package != one.producer}
        callers = (node for node in graph.nodes.values() if model in node.unpinned)
        follows = any(others.isdisjoint(node.parents) for node in callers)
        return replace(one.for_hub, follows_latest=follows)

    def usage_file(self, subscriber: str, one: Subscription) -> dict[str, bytes | None]:
        usage, path = self.usage(one), layout.usage_file(subscriber, one.producer, one.for_hub)
        return {path: layout.encoded(usage) if usage.readers else None}

    def _nodes(self, one: Subscription) -> list[Node]:
        """Its source, and the model itself where a cross-project `ref()` names it."""
        tables, entry = self.analysis.graph.tables, one.entry
        named = tables.get(f"{entry.source.name}.{one.name}", ())
        theirs = (node for node in tables.get(entry.model, ()) if node.package == one.producer)
        return [
            *(node for node in named if node.kind is NodeKind.SOURCE),
            *(node for node in theirs if node.version in (entry.version, None)),
        ]
