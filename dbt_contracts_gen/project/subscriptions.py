"""What this project reads of the tables that it subscribes to."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from dbt_contracts_gen.dbt_project.known_tests import unquoted
from dbt_contracts_gen.dbt_project.manifest import Manifest
from dbt_contracts_gen.dbt_project.written_tests import tests_on
from dbt_contracts_gen.generation.merge.properties import Found
from dbt_contracts_gen.hub.layout import HubRead
from dbt_contracts_gen.hub.pins import Subscription
from dbt_contracts_gen.hub.releases import table_of
from dbt_contracts_gen.impact.analysis import Analysis
from dbt_contracts_gen.impact.usage import is_first_to_fail, usage_of
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.graph import Node, NodeKind, words
from dbt_contracts_gen.model.impact import Effect, Impact, Reader
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.usage import TABLE, Hit, Usage, UsageReader
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.sql.relations import EVERY
from dbt_contracts_gen.yamlio.data import as_mapping, texts_in


@dataclass(frozen=True)
class SourceTable:
    identifier: str | None  # the warehouse's name for it; None if Jinja decides that
    schema: str
    found: Found

    @cached_property
    def tested(self) -> frozenset[str]:
        """The words of the user's own tests on it that may be columns."""
        return frozenset(_tested(self.found))


def source_tables(project: Project) -> Mapping[tuple[str, str], SourceTable]:
    """By the source's name and the table's."""
    if not project.is_dbt:
        return {}
    project.properties.load_containing("sources")
    entries, tables = project.properties.entries, {}
    for key, found in entries.items():
        if key[0] == "sources" and len(key) == 3:
            source = entries[key[:2]].entry if key[:2] in entries else {}
            identifier = str(found.entry.get("identifier") or key[2])
            tables[key[1], key[2]] = SourceTable(
                None if "{" in identifier else identifier,
                str(source.get("schema") or key[1]),
                found,
            )
    return tables


def _tested(found: Found) -> Iterator[str]:
    for place, part in found.users_part.items():
        if place.column:
            yield from [unquoted(place.column).lower()] * bool(tests_on(part))
        else:
            times = [one.get("loaded_at_field") for one in (part, as_mapping(part.get("config")))]
            yield from words(" ".join(texts_in([tests_on(part), times])))


def refuse_stale_sources(project: Project, subscriptions: Iterable[Subscription]) -> None:
    """The hub must not be told of a move that dbt has not made."""
    in_dbt = source_tables(project)
    for one in subscriptions:
        table = in_dbt.get(one.source_key)
        if table and table.identifier not in (None, one.identifier):
            source = ".".join(one.source_key)
            cause = f"dbt's source {source} still reads {table.identifier}, not {one.identifier}"
            fix = f"run `dcg generate`; if `identifier` here is yours, match it in {one.file}"
            raise DcgError(cause, fix, table.found.at)


@dataclass(frozen=True)
class OwnReads:
    analysis: Analysis
    sources: Mapping[tuple[str, str], SourceTable]

    @classmethod
    def of(cls, project: Project, manifest: Manifest | None) -> "OwnReads":
        return cls(project.analysis(manifest, with_tests=True), source_tables(project))

    @classmethod
    def ask(cls, project: Project, notes: list[str]) -> "OwnReads":
        """dbt cannot parse a project that names a source before it is subscribed to."""
        try:
            return cls.of(project, project.manifest_if_dbt)
        except DcgError as error:
            if project.manifest_file or not project.is_dbt:
                raise
            why = error.cause.partition("\n")[0].rstrip(":")
            notes.append(f"{why}, so lineage was worked out from the project's files")
            return cls.of(project, project.manifest_of_files)

    def usage(self, one: Subscription) -> Usage:
        promised = (column.name for column in table_of(one.release).columns)
        columns = dict.fromkeys((*promised, *self.unpromised(one)))
        usage = usage_of(self.analysis, self._nodes(one), columns)
        for column in columns:
            for test in self._own_tests(one, column):
                usage.readers[test.id] = UsageReader(test.name, test.kind)
                hit = Hit(test.effect, test.reason, (TABLE,), names_column=True)
                usage.whole[test.id] = usage.columns[column.lower()][test.id] = hit
        return usage

    def impacts(self, one: Subscription, column: str | None) -> list[Impact]:
        tests = self._own_tests(one, column) if column else ()
        found = (self.analysis.impact(node, column) for node in self._nodes(one))
        return [replace(i, readers=(*filter(is_first_to_fail, i.readers), *tests)) for i in found]

    def fails_without(self, column: str, reader: Reader) -> bool:
        """Once the column is gone, its name may be free for an alias."""
        node = self.analysis.graph.nodes.get(reader.id)
        named = self.analysis.lineage.of(node).named if node and node.code else ()
        uses = [origin.or_alias for origin in named if origin.column == column]
        return reader.names_column and not (uses and all(uses))

    def stated(self, one: Subscription) -> dict[str, str | None]:
        """The parts of the table's address that the user has given."""
        source = one.entry.source
        database, schema = source.database, source.schema
        for node in self._nodes(one)[:1] if source.is_own else ():
            database, schema = node.address[0] or None, node.address[1] or None
        return {"database": database, "schema": schema, "table": source.identifier}

    def _own_tests(self, one: Subscription, column: str) -> tuple[Reader, ...]:
        """A test that fails to run keeps dbt from building what reads the table."""
        table, name = self.sources.get(one.source_key), ".".join(one.source_key)
        if table is None or column.lower() not in table.tested:
            return ()
        why, kind = f"tests {name}.{column}", NodeKind.TEST.value
        return (Reader(f"{kind}.{name}", name, kind, Effect.AFFECTED, why, names_column=True),)

    def unpromised(self, one: Subscription) -> list[str]:
        """The columns that a model is sure to read, and the contract does not have."""
        graph, nodes = self.analysis.graph, {node.id for node in self._nodes(one)}
        children = (graph.nodes[child] for node in nodes for child in graph.children[node])
        lineages = (self.analysis.lineage.of(child) for child in children if child.code)
        origins = (
            origin for found in lineages if len(found.parents) == 1 for origin in found.named
        )
        named = {o.column for o in origins if o.certain and not o.or_alias and o.node in nodes}
        promised = {column.name.lower() for column in table_of(one.release).columns}
        return sorted(named - promised - {EVERY})

    def for_hub(self, one: Subscription) -> HubRead:
        graph, model = self.analysis.graph, one.entry.model
        others = {node.id for node in graph.tables.get(model, ()) if node.package != one.producer}
        callers = (node for node in graph.nodes.values() if model in node.unpinned)
        follows = any(others.isdisjoint(node.parents) for node in callers)
        return replace(one.for_hub, follows_latest=follows)

    def _nodes(self, one: Subscription) -> list[Node]:
        """Its source, and the model itself where a cross-project `ref()` names it."""
        tables, entry = self.analysis.graph.tables, one.entry
        named = tables.get(".".join(one.source_key), ())
        theirs = (node for node in tables.get(entry.model, ()) if node.package == one.producer)
        return [
            *(node for node in named if node.kind is NodeKind.SOURCE),
            *(node for node in theirs if node.version in (entry.version, None)),
        ]
