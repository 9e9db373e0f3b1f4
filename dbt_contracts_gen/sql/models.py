"""One model, seed or source, read into a normal form over the forms of its parents."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from dbt_contracts_gen.adapters import find_adapter
from dbt_contracts_gen.adapters.adapter import Semantics
from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.model.graph import Graph, Node, NodeKind, words
from dbt_contracts_gen.sql.answers import Unresolved
from dbt_contracts_gen.sql.jinja.unknowns import digest, is_sure_to_run
from dbt_contracts_gen.sql.jinja.warehouse import THIS_SCHEMA, Listing, schema_of, table_of
from dbt_contracts_gen.sql.macros import macros_named
from dbt_contracts_gen.sql.normal_form import tables
from dbt_contracts_gen.sql.normal_form.columns import Column, Columns, Rest
from dbt_contracts_gen.sql.normal_form.queries import read_query
from dbt_contracts_gen.sql.normal_form.rows import Form, closed_form
from dbt_contracts_gen.sql.normal_form.scope import (
    Crossing,
    Fault,
    Hindsight,
    Reading,
    Scope,
    Site,
    column_key,
)
from dbt_contracts_gen.sql.normal_form.terms import Term, set_of
from dbt_contracts_gen.sql.parsing import check_length, parse_query
from dbt_contracts_gen.sql.render import Renderer, Rendering, Variant
from dbt_contracts_gen.sql.words import UNKNOWN, may_change_rows, python_tree, tokens

FormOf = Callable[[Node], Form]
OPEN = tables.listing({}, is_whole=False)
_CONFIG_KEY = re.compile(r"""config\.\w+\(\s*["'](\w+)""")
_INSERT = re.compile(r'insert into (?:"?\w+"? \. )*"?(\w+)')
_KEEP_THE_ORDER = ("view", "ephemeral", "materialized_view")  # the others follow the contract's


@dataclass
class Query:
    node: Node
    result: Form  # of its query
    table: Form  # as its readers find it
    rendering: Rendering | None = None
    problem: str | None = None  # why it could not be read
    storage: Term | None = None  # the config and hooks that stand between the two forms
    sites: list[Site] = field(default_factory=list)
    faults: Mapping[Fault, Any] = field(default_factory=dict)
    crossings: list[Crossing] = field(default_factory=list)
    has_ties: bool = False
    has_unplaced_names: bool = False
    columns_named: set[Term] = field(default_factory=set)
    bare_names: Mapping[str, bool] = field(default_factory=dict)


class Models:
    """`form_of` gives each parent's form, which says how far upstream a reading goes."""

    def __init__(self, graph: Graph, form_of: FormOf) -> None:
        self.graph, self._form_of = graph, form_of
        self.adapter = find_adapter(graph.adapter or "")
        self.semantics = self.adapter.semantics if self.adapter else Semantics()
        self.renderer = Renderer(graph, self._listing_of)
        self._renderings: dict[tuple[str, str], Rendering | Unresolved] = {}

    def rendering(self, node: Node) -> Rendering:
        key = node.id, node.code
        if key not in self._renderings:
            try:
                self._renderings[key] = self._rendered(node)
            except Unresolved as error:
                self._renderings[key] = error
        if isinstance(found := self._renderings[key], Unresolved):
            raise found
        return found

    def tables_read(self, node: Node) -> list[str]:
        try:
            said = words(" ".join(variant.sql for variant in self.rendering(node).variants))
        except Unresolved:
            return []
        return [found.id for schema, found in self.renderer.lookup.tables.items() if schema in said]

    def _rendered(self, node: Node) -> Rendering:
        if not node.is_sql:
            raise Unresolved("it is a Python model")
        check_length(node.code)
        try:
            return self.renderer.render(node)
        except Unresolved:
            if node.compiled:
                return Rendering(node.code, [Variant({}, node.compiled)], has_assumed=True)
            raise

    def read(
        self,
        node: Node,
        key: str,
        form_of: FormOf | None = None,
        hindsight: Hindsight | None = None,
    ) -> Query:
        """`key` names the node alike on both branches."""
        form_of = form_of or self._form_of
        try:
            return self._read(node, key, form_of, hindsight or Hindsight())
        except RecursionError:
            return self._unread(node, key, form_of, "its SQL is nested too deeply")
        except Unresolved as error:
            return self._unread(node, key, form_of, str(error))

    def _read(self, node: Node, key: str, form_of: FormOf, hindsight: Hindsight) -> Query:
        rendering, of_this = self.rendering(node), set[str]()
        jinja = cache(lambda: digest(rendering.words))

        def own_column(name: str) -> Term:
            of_this.add(name)
            return Term("column", data=("this", name))

        def table_named(database: str, schema: str, name: str) -> Form:
            address = database.lower(), schema.lower(), name.lower()
            if parent := self.renderer.parent_at(node, *address):
                return form_of(self.graph.nodes[parent])
            if address[1:] == (THIS_SCHEMA, table_of(node)) or address == node.address:
                return closed_form(Term("table", data="this"), Columns([Rest(own_column)]))
            return tables.table(address, OPEN)

        reading, forms = Reading(self.adapter, table_named, read_query, node.name, jinja), []
        reading.hindsight, faults = hindsight, []
        for when, sql in rendering.variants:
            reading.volatile, reading.sql, reading.faults = 0, sql, {}
            forms.append((when, _form(parse_query(sql, reading.dialect), reading)))
            faults.append((when, reading.faults))
        result = tables.chosen(forms)
        if asked := list(self._asked(node, rendering, form_of)):
            result = Form(
                result.rows.filtered(Term("given", asked, closed=len(asked))), result.columns
            )
        storage = self._storage(node, form_of)
        stored = _stored(node, key, result, storage, of_this) if storage else result
        table = Form(stored.rows, self._as_declared(node, stored.columns))
        notes = (
            reading.crossings,
            reading.has_ties,
            reading.has_unplaced_names,
            reading.columns_named,
            reading.bare_names,
        )
        return Query(
            node, result, table, rendering, None, storage, reading.sites, _certain(faults), *notes
        )

    def _asked(self, node: Node, rendering: Rendering, form_of: FormOf) -> Iterator[Term]:
        """What its Jinja got from the warehouse, and the runs in which it raises an error."""
        yield from (Term("refuses", data=sorted(when.items())) for when in rendering.refused)
        yield from (Term("sought", data=table) for table in sorted(rendering.tables_sought))
        for sql in sorted(rendering.queries):
            yield from self._read_by(sql, node, form_of)

    def _read_by(self, sql: str, node: Node, form_of: FormOf) -> Iterator[Term]:
        """What a statement that we do not parse may read of the parents."""
        named = words(sql)
        takes_all = "* " in sql.replace("( * )", "") or "columns" in named
        for parent in (self.graph.nodes[key] for key in node.parents):
            if schema_of(parent) in named:
                rows, columns = form = form_of(parent)
                read = filter(None, map(columns.find, sorted(named)))
                yield form.whole if takes_all else Term("read", (rows.term, *read))

    def _storage(self, node: Node, form_of: FormOf) -> Term | None:
        hooks = node.hooks
        if "{" in hooks:
            try:
                rendered = self.renderer.render(node, hooks)
                hooks = ";".join(
                    [*(sql for _, sql in rendered.variants), *sorted(rendered.queries)]
                )
            except Unresolved:
                hooks = f"{hooks} {self._steering(node, hooks)}"
        hooks = hooks.replace(table_of(node), "") if THIS_SCHEMA in hooks else hooks
        statements = (" ".join(tokens(part)) for part in hooks.split(";"))
        changing = [one for one in statements if may_change_rows(one) and not _only_logs(one, node)]
        text = "; ".join(filter(None, [node.storage, *changing]))
        read = [term for one in changing for term in self._read_by(one, node, form_of)]
        return Term("config", read, text, closed=len(read)) if text else None

    def _unread(self, node: Node, key: str, form_of: FormOf, problem: str) -> Query:
        inputs = set_of(form_of(self.graph.nodes[parent]).whole for parent in node.parents)
        config = (
            self.graph.load_entry(node.id).get("config") or {} if "config." in node.code else {}
        )
        asked = {**(config.get("meta") or {}), **config}
        code = (
            node.code if node.is_sql else python_tree(node.code),
            [asked.get(name) for name in _CONFIG_KEY.findall(node.code)],
            node.hooks,
            node.storage,
            self._steering(node, f"{node.code} {node.hooks}"),
        )
        identity = Term("unread", (Term("code", data=code), inputs), key, closed=2)
        form = tables.table(key, self.declared(node, is_whole=node.has_dbt_contract), identity)
        return Query(node, form, form, problem=problem)

    def _steering(self, node: Node, code: str) -> str:
        """The macros and variables that some code may use, going by the words in it."""
        lookup = self.renderer.lookup
        sources = macros_named(code, lookup.macros)
        text, variables = " ".join((code, *sources)), lookup.variables(node)
        read = sorted(variables.items(), key=repr) if "var" in words(text) else []
        return digest(f"{sources} {read}")

    def declared(self, node: Node, *, is_whole: bool) -> Columns:
        """What dbt's catalog or else the YAML says of its columns."""
        seen = {} if is_whole else self.graph.facts.load_catalog().get(node.id, {})
        dialect, adapter = self.renderer.dialect, self.graph.adapter
        given = [(name.strip('"`'), type_, name[:1] in '"`') for name, type_ in node.declared]
        types = {
            column_key(name, dialect, is_quoted=is_quoted): parse_type(type_, adapter)
            if type_
            else None
            for name, type_, is_quoted in (*((n, t, True) for n, t in seen.items()), *given)
            if is_quoted or "." not in name
        }
        return tables.listing(types, is_whole=is_whole and bool(types))

    def _as_declared(self, node: Node, columns: Columns) -> Columns:
        if not node.has_dbt_contract or (
            node.materialized in _KEEP_THE_ORDER and not columns.is_open
        ):
            return columns
        names = self.declared(node, is_whole=True).names
        found = ((name, find_promised(columns, name)) for name in names)
        return Columns(Column(name, value) for name, value in found if value) if names else columns

    def _listing_of(self, parent: Node) -> Listing:
        seen = self.graph.facts.load_catalog().get(parent.id, {})
        columns = self._form_of(parent).columns
        if seen and parent.kind is NodeKind.SOURCE:
            return Listing(list(seen.items()), True)
        # Its own key gives back a name as the warehouse spells it.
        names = (column_key(name, self.renderer.dialect, is_quoted=True) for name in columns.names)
        types = {name.lower(): type_ for name, type_ in seen.items()}
        is_whole = not columns.is_open and "" not in columns.by_name
        return Listing([(name, types.get(name.lower())) for name in names], is_whole)


def _certain(variants: list[tuple[Mapping[str, bool], dict[Fault, Any]]]) -> dict[Fault, Any]:
    return {
        fault: node
        for when, faults in variants
        for fault, node in faults.items()
        if is_sure_to_run(when) or all(fault in others for _, others in variants)
    }


def _only_logs(statement: str, node: Node) -> bool:
    """It adds rows to a table that is not this model's, nor one that the model reads."""
    found = _INSERT.match(statement)
    if not found or "dcg_parent_" in found[0] or THIS_SCHEMA in found[0]:
        return False
    return found[1].lower() not in {*words(node.code), table_of(node)} and UNKNOWN not in found[1]


def find_promised(columns: Columns, name: str) -> Term | None:
    """A contract's column, whose letter case may be another than the query's."""
    alike = (own for own in columns.by_name if own.lower() == name.lower())
    return columns.find(name if name in columns.by_name else next(alike, name))


def _form(tree: Any, reading: Reading) -> Form:
    try:
        return read_query(tree, Scope(reading))
    except (AttributeError, KeyError, IndexError, TypeError, ValueError) as error:
        # The parser takes more shapes of tree than any warehouse does.
        raise Unresolved("its SQL has a shape that we cannot read") from error


def _stored(node: Node, key: str, result: Form, storage: Term, of_this: set[str]) -> Form:
    """A table that keeps rows between runs, or that a hook changes, is more than its query."""
    rows, columns = result
    named = words(str(storage.data)) | of_this
    is_all = "*" in of_this or "'all'" in str(storage.data) or "*" in str(storage.data)
    deciding = [columns.whole] if is_all else filter(None, map(columns.find, sorted(named)))
    table = Term("stored", (rows.term, storage, *deciding), key, closed=2)
    kept = [
        e._replace(value=Term("kept", (e.value,), e.name, type=e.value.type))
        if isinstance(e, Column)
        else e
        for e in columns.entries
    ]
    if node.kind is NodeKind.SNAPSHOT or {"alter", "add"} <= named:  # it gains columns
        kept.append(Rest(lambda name: Term("column", data=(key, name))))
    return closed_form(table, Columns(kept))
