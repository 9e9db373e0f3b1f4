"""`ref`, `source`, `adapter` and `run_query`, with no warehouse behind them.

Every table is taken to exist. A query's result is an unknown, which both branches get alike as long
as they ask the same of the same tables.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.model.graph import Graph, Node, NodeKind
from dbt_contracts_gen.sql.answers import Unresolved
from dbt_contracts_gen.sql.jinja.objects import Column, Names, Relation
from dbt_contracts_gen.sql.jinja.unknowns import DECISIONS, Unknown, digest, result_of
from dbt_contracts_gen.sql.words import OTHER_COLUMNS, for_people, tokens

T = TypeVar("T")
THIS_SCHEMA = "dcg_this"


class Listing(NamedTuple):
    """A table's columns as the warehouse spells them, each with its type if that is known."""

    columns: Sequence[tuple[str, str | None]] = ()
    is_whole: bool = False


def schema_of(parent: Node) -> str:
    """What stands for a parent's database and schema in rendered SQL."""
    return f"dcg_parent_{digest(f'{parent.package}.{parent.label}')}"


def table_of(node: Node) -> str:
    table = re.sub(r"\W", "_", node.address[2] or node.name.lower())
    is_cte = node.kind is NodeKind.MODEL and node.materialized == "ephemeral"
    return f"__dbt__cte__{table}" if is_cte else table


class Warehouse:
    def __init__(
        self,
        graph: Graph,
        node: Node,
        listing_at: Callable[[Node, str, str], Listing],
        sought: Mapping[str, set[str]],
    ) -> None:
        self._sought = sought
        self._graph, self._node, self._listing_at = graph, node, listing_at
        self._adapter = find_adapter(graph.adapter or "")
        self._parents = [graph.nodes[parent] for parent in node.parents]
        self._results: dict[str, Unknown] = {}
        self.queries: list[str] = []
        self.tables_sought: list[str] = []  # other than its parents

    def names(self, dispatch: Callable[..., Any]) -> dict[str, Any]:
        this = Relation(Unknown("this.database"), THIS_SCHEMA, table_of(self._node), self._quote)
        labels = self._adapter.type_labels if self._adapter else {}
        relations = {"create": self._relation, "add_ephemeral_prefix": "__dbt__cte__{}".format}
        columns = {
            "translate_type": lambda name: labels.get(name.upper(), name),
            "create": self._column,
            "numeric_type": lambda name, *sizes: "{}({},{})".format(name, *sizes),
            "string_type": "character varying({})".format,
        }
        adapter = {
            "dispatch": dispatch,
            "quote": self._quote,
            "type": lambda: self._graph.adapter,
            "get_relation": self._existing,
            "get_columns_in_relation": self._columns,
            "check_schema_exists": lambda *_arguments, **_settings: _assumed(True),
            "Relation": relations,
        }
        return {
            "ref": self._ref,
            "source": self._source,
            "this": this,
            "adapter": Names(partial(self._of_adapter, adapter)),
            "api": {"Relation": relations, "Column": Names(columns.__getitem__, self._column)},
            "load_relation": _assumed,
            "load_cached_relation": _assumed,
            "get_columns_in_relation": self._columns,
            "run_query": self._query,
            "statement": self._statement,
            "load_result": self._results.get,
        }

    def _of_adapter(self, offline: Mapping[str, Any], name: str) -> Any:
        return offline.get(name) or Unknown(f"adapter.{name}")

    def _quote(self, name: object) -> str:
        return self._adapter.quote(str(name)) if self._adapter else f'"{name}"'

    def _relation(
        self, database: Any = None, schema: Any = None, identifier: Any = None, **_rest: Any
    ) -> Relation:
        return _assumed(Relation(database, schema, identifier, self._quote))

    def _existing(self, *arguments: Any, **settings: Any) -> Relation:
        relation = self._relation(*arguments, **settings)
        if not str(relation.schema).startswith(("dcg_parent_", THIS_SCHEMA)):
            self.tables_sought.append(relation.render().lower())
        return relation

    def _column(self, name: str, dtype: str | None, *_sizes: Any, **_more: Any) -> Column:
        return Column(name, dtype, self._quote, self._graph.adapter)

    def _columns(self, relation: Any) -> list[Column]:
        listing = Listing()
        if isinstance(relation, Relation) and relation.is_cte:  # the warehouse has no such table
            return []
        if isinstance(relation, Relation):
            listing = self._listing_at(self._node, str(relation.schema), str(relation.identifier))
        word = f"{OTHER_COLUMNS}{digest(str(relation))}"
        # A table whose columns nobody has listed has each one that the template looks for.
        known = {name.lower() for name, _ in listing.columns}
        sought = sorted(name for name in self._sought.get(word, ()) if name.lower() not in known)
        rest = [] if listing.is_whole else [(name, None) for name in (*sought, word)]
        return _assumed([self._column(*column) for column in (*listing.columns, *rest)])

    def _query(self, sql: object, *_more: Any) -> Unknown:
        self.queries.append(" ".join(tokens(str(sql))))
        return result_of("run_query", (self.queries[-1],), {})

    def _statement(self, name: str = "", *_more: Any, caller: Any, **_settings: Any) -> str:
        self._results[name] = _Result(repr(self._query(caller())))
        return ""

    def _source(self, source_name: str, table_name: str) -> Relation:
        return self._parent(f"{source_name}.{table_name}", None, None)

    def _ref(self, *names: str, v: Any = None, version: Any = None) -> Relation:
        pinned = version if v is None else v
        package = names[0] if len(names) > 1 else None
        return self._parent(str(names[-1]), package, None if pinned is None else str(pinned))

    def _parent(self, name: str, package: str | None, version: str | None) -> Relation:
        named = [p for p in self._parents if p.name == name and package in (None, p.package)]
        exact = [p for p in named if p.version == (version or p.latest_version)]
        if len(exact or named) != 1:
            raise Unresolved(f"its reference to {for_people(name)} is not in the manifest")
        parent = (exact or named)[0]
        schema = schema_of(parent)
        relation = Relation(Unknown(f"{schema}.database"), schema, table_of(parent), self._quote)
        relation.event_time = parent.event_time if self._node.is_microbatch else None
        return relation


class _Result(Unknown):
    """A statement that was run has a result."""

    def __bool__(self) -> bool:
        return True


def _assumed(answer: T) -> T:
    DECISIONS.get().has_assumed = True
    return answer
