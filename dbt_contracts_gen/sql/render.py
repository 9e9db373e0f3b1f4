"""Render a model's Jinja with no warehouse, in a sandbox.

Where a condition depends on the run, such as `is_incremental()`, each outcome is rendered.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import jinja2
from msgspec import Struct, field

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.model.graph import Graph, Node
from dbt_contracts_gen.sql.answers import Unresolved
from dbt_contracts_gen.sql.jinja.lookup import Lookup, Macro
from dbt_contracts_gen.sql.jinja.run import Refused, Run
from dbt_contracts_gen.sql.jinja.sandbox import Skipped, jinja_words, key_of, skipped_branches
from dbt_contracts_gen.sql.jinja.stars import STARS, NoStar
from dbt_contracts_gen.sql.jinja.unknowns import DECISIONS, Decisions
from dbt_contracts_gen.sql.jinja.warehouse import (
    THIS_SCHEMA,
    Listing,
    Warehouse,
    schema_of,
    table_of,
)

MOST_VARIANTS = 32


class Variant(NamedTuple):
    when: Mapping[str, bool]  # such as {"is_incremental()": False}; the same words on both branches
    sql: str


class Rendering(Struct):
    """Each SQL text that some code may compile to, and what went into them."""

    code: str
    variants: list[Variant] = field(default_factory=list)
    refused: list[Mapping[str, bool]] = field(default_factory=list)  # runs that raise an error
    macros: set[Macro] = field(default_factory=set)
    variables: dict[str, str] = field(default_factory=dict)
    defaults: dict[str, str] = field(default_factory=dict)  # by the word for an unknown
    queries: set[str] = field(default_factory=set)  # what it asks the warehouse
    tables_sought: set[str] = field(default_factory=set)
    has_assumed: bool = False
    meaning: Callable[[str], object] = str  # of a name that may be a macro or a variable
    entered: dict[str, set[int]] = field(default_factory=dict)
    sought: dict[str, set[str]] = field(default_factory=dict)

    @property
    def sources(self) -> dict[str, str]:
        """The model's code under an empty name, and each macro that ran."""
        return {"": self.code} | {f"{m.package}.{m.name}": m.source for m in sorted(self.macros)}

    @property
    def words(self) -> str:
        """All that steered its Jinja."""
        words = (word for source in self.sources.values() for word in jinja_words(source))
        return " ".join([*words, *map(repr, sorted(self.variables.items()))])

    def skips_an_edit(self, before: "Rendering") -> bool:
        """Whether a branch was edited that other variables or tables would lead into."""
        if not (self.has_assumed or before.has_assumed):
            return False
        was, now = before._skipped(), self._skipped()
        old, new = before.sources, self.sources
        if any(
            old[name] != new[name] and was[name] != now[name] for name in was.keys() & now.keys()
        ):
            return True
        named = [
            {n for some in side.values() for one in some for n in one.names} for side in (was, now)
        ]
        return any(before.meaning(name) != self.meaning(name) for name in named[0] & named[1])

    def _skipped(self) -> dict[str, list[Skipped]]:
        return {
            name: skipped_branches(source, frozenset(self.entered.get(key_of(source), ())))
            for name, source in self.sources.items()
        }


class Renderer:
    def __init__(self, graph: Graph, listing_of: Callable[[Node], Listing]) -> None:
        self.graph, self._listing_of = graph, listing_of
        adapter = find_adapter(graph.adapter or "")
        self.dialect = adapter.dialect if adapter else None
        self.lookup = Lookup(graph)

    def render(self, node: Node, code: str | None = None, *, stars: bool = False) -> Rendering:
        """With `stars`, a macro that lists all of a table's columns may be left as a star."""
        code = node.code if code is None else code
        try:
            shortcuts = STARS if stars else {}
            found = self._render(node, code, shortcuts, {})
            return self._render(node, code, shortcuts, found.sought) if found.sought else found
        except NoStar:
            return self.render(node, code)

    def _render(
        self, node: Node, code: str, shortcuts: Mapping[str, Any], sought: Mapping[str, set[str]]
    ) -> Rendering:
        found = Rendering(code, meaning=partial(self._meaning, node))
        plans = [dict[str, bool]()]
        for _ in range(MOST_VARIANTS):
            decisions = Decisions(plans.pop())
            warehouse = Warehouse(self.graph, node, self._listing_at, sought)
            run = Run(self.graph, self.lookup, node, warehouse, shortcuts)
            try:
                found.variants.append(Variant(decisions.taken, _text(run, code, decisions)))
            except Refused:
                may_go_on = decisions.sought and not sought  # once it finds those columns
                if not (found.variants or plans or decisions.alternatives or may_go_on):
                    raise
                found.refused.append(decisions.taken)
            found.macros |= run.macros
            found.variables |= run.variables
            found.defaults |= run.defaults
            found.queries.update(warehouse.queries)
            found.tables_sought.update(warehouse.tables_sought)
            found.has_assumed |= decisions.has_assumed
            for source, entered in decisions.entered.items():
                found.entered.setdefault(source, set()).update(entered)
            for word, names in decisions.sought.items():
                found.sought.setdefault(word, set()).update(names)
            plans += decisions.alternatives
            if not plans:
                return found
        raise Unresolved(f"its Jinja can take over {MOST_VARIANTS} paths that only a run decides")

    def _meaning(self, node: Node, name: str) -> object:
        macros = self.lookup.reached_by(name)
        return list(map(jinja_words, macros)), self.lookup.variable(node, name)

    def _listing_at(self, node: Node, schema: str, table: str) -> Listing:
        parent = self.parent_at(node, "", schema.lower(), table.lower())
        return self._listing_of(self.graph.nodes[parent]) if parent else Listing()

    def parent_at(self, node: Node, database: str, schema: str, table: str) -> str | None:
        """Which parent a table in its rendered or compiled SQL is. Names are in lower case."""
        parents = [self.graph.nodes[parent] for parent in node.parents]
        if schema.startswith(("dcg_parent_", THIS_SCHEMA)):
            own = next((p for p in parents if schema_of(p) == schema), None)
            named = own or (None if schema == THIS_SCHEMA else self.lookup.tables.get(schema))
            found = [named] if named and table_of(named) == table else []
        elif table.startswith("__dbt__cte__"):
            table = table.removeprefix("__dbt__cte__")
            found = [p for p in parents if table in (p.address[2], p.name.lower())]
        else:
            found = [p for p in parents if p.address[2] == table]
            if not found and node.compiled:
                others = (other for other in self.lookup.tables.values() if other is not node)
                found = [other for other in others if other.address[1:] == (schema, table)]
        # Another project's manifest may have been compiled for another target, so the schema and
        # the database only tell namesakes apart.
        if len(found) > 1:
            found = [p for p in found if p.address[1] == schema and database in ("", p.address[0])]
        return found[0].id if len(found) == 1 else None


def _text(run: Run, code: str, decisions: Decisions) -> str:
    token = DECISIONS.set(decisions)
    try:
        return run.render(code)
    except (Unresolved, NoStar):
        raise
    except Exception as error:  # a template can raise anything
        empty = (q for q, is_true in decisions.taken.items() if "run_query(" in q and not is_true)
        if "NoneType" in str(error) and any(empty):  # as dbt fails when a query gives no rows
            raise Refused("its Jinja fails on a query that gives no rows") from error
        detail = f" ({error})" if isinstance(error, jinja2.TemplateError) else ""
        raise Unresolved(f"its Jinja cannot be rendered without dbt{detail}") from error
    finally:
        DECISIONS.reset(token)
