"""Two branches of a project, read from each edit down as far as a difference reaches."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from dbt_contracts_gen.model.graph import Graph, Node, NodeKind
from dbt_contracts_gen.model.types import Kind
from dbt_contracts_gen.sql.answers import Unresolved
from dbt_contracts_gen.sql.edits.doubts import doubts
from dbt_contracts_gen.sql.edits.functions import edited_functions
from dbt_contracts_gen.sql.edits.reach import changed_words, pair_nodes, touched
from dbt_contracts_gen.sql.listings import Listings, with_declared
from dbt_contracts_gen.sql.macros import graph_readers, reads_graph
from dbt_contracts_gen.sql.models import Models, Query
from dbt_contracts_gen.sql.normal_form import tables
from dbt_contracts_gen.sql.normal_form.columns import Column, Columns
from dbt_contracts_gen.sql.normal_form.rows import Form, closed_form
from dbt_contracts_gen.sql.normal_form.scope import Fault, Hindsight
from dbt_contracts_gen.sql.normal_form.terms import Term
from dbt_contracts_gen.sql.render import Rendering, Variant
from dbt_contracts_gen.sql.words import OTHER_COLUMNS

BASE, HEAD = 0, 1
# A form past these sizes is handed on as one table, so that work grows in line with depth.
_MOST_TABLES, _MOST_CONDITIONS, _GREATEST_HEIGHT = 12, 60, 60


@dataclass
class Difference:
    """A node that is not proved the same."""

    key: str
    before: Query | None
    after: Query | None
    upstream: frozenset[str] = frozenset()  # the edited nodes behind it, itself among them
    troubled: frozenset[str] = frozenset()  # and those with a doubt or a fault
    doubt: str | None = None

    @cached_property
    def faults(self) -> list[Fault]:
        """Those that the base does not have too."""
        before, after = self.before, self.after
        if after is None or (before and before.problem):
            return []
        new = [fault for fault in after.faults if not before or fault not in before.faults]
        tables = (name for name, is_cte in after.bare_names.items() if not is_cte)
        return new + [Fault("no table", n) for n in tables if before and before.bare_names.get(n)]


class Comparison:
    def __init__(self, base: Graph, head: Graph, *, same_target: bool = True) -> None:
        self.graphs, self._same_target = (base, head), same_target
        self.pairs = pair_nodes(base, head)
        self._keys = {new.id: key for key, (_, new) in self.pairs.items() if new}
        self.models = tuple(Models(g, partial(self.form, at)) for at, g in enumerate(self.graphs))
        self.listings = Listings(base), Listings(head)
        old, new = (models.renderer.lookup.macros for models in self.models)
        changed = changed_words(old, new, base.facts, head.facts)
        self._functions = edited_functions(old, new, base.facts, head.facts)
        self.touched = set(touched(self.pairs, changed, self._keys, same_target=same_target))
        self.touched |= {*self._other_inputs(), *self._graph_readers}
        self.differences: dict[str, Difference] = {}
        self.edited: dict[str, Difference] = {}  # with those that were then proved the same
        self._begun: set[str] = set()
        self._done: set[str] = set()
        self._forms: dict[tuple[int, str], Form] = {}
        self._proved: dict[str, Columns] = {}

    def key_of(self, side: int, node_id: str) -> str:
        return self._keys.get(node_id, node_id) if side == HEAD else node_id

    def parents_of(self, key: str) -> list[str]:
        found: list[str] = []
        for side, node in enumerate(self.pairs[key]):
            parents = [*node.parents] if node else []
            if node and key in self._graph_readers:
                parents += self.models[side].tables_read(node)
            found += (self.key_of(side, parent) for parent in parents)
        return [parent for parent in dict.fromkeys(found) if parent in self.pairs]

    @cached_property
    def _graph_readers(self) -> set[str]:
        """Those that look tables up in dbt's `graph`, and so may read one that they do not ref."""
        macros = self.models[HEAD].renderer.lookup.macros
        readers = graph_readers(item for sources in macros.values() for item in sources.items())
        codes = ((key, new.code) for key, (_, new) in self.pairs.items() if new)
        return {key for key, code in codes if "{" in code and reads_graph(code, readers)}

    @cached_property
    def reached(self) -> set[str]:
        return self.touched | self.below(self.touched)

    def difference(self, key: str) -> Difference | None:
        """None when the node is proved the same."""
        waiting = [(key, False)]
        while waiting:
            last, is_ready = waiting.pop()
            if is_ready:
                self._settle(last)
            elif last in self.reached and last not in self._begun:
                self._begun.add(last)
                waiting += [(last, True), *((parent, False) for parent in self.parents_of(last))]
        return self.differences.get(key)

    def form(self, side: int, node: Node) -> Form:
        """What the node's readers see: its own form if it differs, and otherwise just a table."""
        key = self.key_of(side, node.id)
        if key in self.pairs:
            self.difference(key)
        if (side, key) not in self._forms:
            self._forms[side, key] = self._unchanged(side, node, key)
        return self._forms[side, key]

    def _unchanged(self, side: int, node: Node, key: str) -> Form:
        # Refs that go one way on the base and the other way now are met before they are settled.
        is_pending = key in self._begun and key not in self._done
        if is_pending or (key in self.opened and node.code):
            query = self.models[side].read(node, key)
            if is_pending or not query.problem:
                return query.table
        columns = self._proved.get(key)
        if columns is None:
            current = self.pairs[key].new if key in self.pairs else None
            columns = self.listings[HEAD if current else side].columns(current or node)
        return tables.table(self._identity(node, key), columns)

    def _settle(self, key: str) -> None:
        above = [self.differences[p] for p in self.parents_of(key) if p in self.differences]
        is_edited = key in self.touched and not self._renders_alike(key)
        if is_edited or above:
            both = enumerate(self.pairs[key])
            before, after = (self._read(at, node, key) if node else None for at, node in both)
            if is_edited and before and after:
                before, after = self._with_hindsight(key, before, after)
            upstream = frozenset([key] * is_edited).union(*(one.upstream for one in above))
            troubled = frozenset[str]().union(*(one.troubled for one in above))
            found = Difference(key, before, after, upstream, troubled)
            self.edited |= {key: found} if is_edited else {}
            self._keep(found)
        self._done.add(key)

    def _keep(self, found: Difference) -> None:
        before, after, key = found.before, found.after, found.key
        if before and after:
            after.table = _without_idle_casts(before, after, self.models[HEAD])
            if key in self.edited:
                found.doubt = self._doubt(key, before.rendering, after.rendering)
        if found.doubt or found.faults:
            found.troubled |= {key}
        if before and after and not found.troubled and self._is_same(key, before, after):
            declared = self.models[HEAD].declared(after.node, is_whole=after.node.has_dbt_contract)
            self._proved[key] = with_declared(after.table.columns, declared)
            return
        self.differences[key] = found
        read = [(side, query.table) for side, query in enumerate((before, after)) if query]
        is_large = any(_is_large(form) for _, form in read)
        for side, form in read:
            if is_large:
                form = closed_form(form.rows.term, form.columns).in_order(form.rows.order)
            self._forms[side, key] = form

    def _doubt(self, key: str, was: Rendering | None, now: Rendering | None) -> str | None:
        parents = (self.pairs[parent] for parent in self.parents_of(key) if self._same_target)
        moved = [b for a, b in parents if a and b and a.address[:2] != b.address[:2]]
        node = self.pairs[key].new
        if now is None and node and self._functions:  # so only its own words can be searched
            was, now = None, Rendering(node.code, [Variant({}, node.code)])
        return next(doubts(was, now, self._functions, moved), None) if now else None

    def _with_hindsight(self, key: str, before: Query, after: Query) -> tuple[Query, Query]:
        named = frozenset(before.columns_named | after.columns_named)
        if not (named and (before.has_unplaced_names or after.has_unplaced_names)):
            return before, after
        return self._again(key, before, after, Hindsight(named))

    def _again(
        self, key: str, before: Query, after: Query, known: Hindsight
    ) -> tuple[Query, Query]:
        base, head = self.models
        return base.read(before.node, key, None, known), head.read(after.node, key, None, known)

    def _is_same(self, key: str, before: Query, after: Query) -> bool:
        if (is_same := _is_same(before, after)) or not (before.has_ties and after.has_ties):
            return is_same
        named = frozenset(before.columns_named | after.columns_named)
        return _is_same(*self._again(key, before, after, Hindsight(named, breaks_ties=True)))

    def _read(self, side: int, node: Node, key: str) -> Query:
        for parent in node.parents:  # here, where the stack is still shallow
            self.form(side, self.graphs[side].nodes[parent])
        if node.kind is NodeKind.SEED:
            return self._seed(side, node, key)
        if node.kind is NodeKind.SOURCE or not node.code:
            columns = self.listings[side].columns(node)
            form = tables.table(self._identity(node, key), columns)
            return Query(node, form, form)
        return self.models[side].read(node, key)

    def _seed(self, side: int, node: Node, key: str) -> Query:
        both = [self.listings[at].seed(one) for at, one in enumerate(self.pairs[key]) if one]
        config = Term("config", data=node.storage.partition("checksum")[0])
        if all(names for names, _ in both):
            names, rows = self.listings[side].seed(node)
            is_shuffled = both[0][1] != both[-1][1] and sorted(both[0][1]) == sorted(both[-1][1])
            form = tables.seed(
                names, sorted(rows) if is_shuffled else rows, node.seed_types, config
            )
            form = form.in_order(Term("cells", data=rows)) if is_shuffled else form
        else:
            content = Term(
                "seed",
                data=(
                    node.storage,
                    node.seed_types,
                    self.graphs[side].facts.read_file(node.file or ""),
                ),
            )
            form = tables.table(key, self.listings[side].columns(node), content)
        return Query(node, form, form, storage=config)

    def _identity(self, node: Node, key: str) -> str:
        if node.kind is not NodeKind.SOURCE:
            return key
        # Two targets may keep one source in different schemas.
        place = (
            (*node.address, node.storage)
            if self._same_target
            else (node.name.partition(".")[0], node.address[2])
        )
        return ".".join(place)

    def _other_inputs(self) -> Iterator[str]:
        seeds = self.graphs[HEAD].facts.edited_seeds
        for key, (old, new) in self.pairs.items():
            has_moved = old and new and self._identity(old, key) != self._identity(new, key)
            if has_moved or (new and new.kind is NodeKind.SEED and new.file in seeds):
                yield key

    def _renders_alike(self, key: str) -> bool:
        """Most models that name an edited macro or variable are settled here, with no parsing."""
        old, new = self.pairs[key]
        if not (old and new and old.code) or "{" in old.hooks:
            return False
        facts = ((n.hooks, n.storage, n.declared * n.has_dbt_contract) for n in (old, new))
        parents = {self.key_of(HEAD, parent) for parent in new.parents}
        if next(facts) != next(facts) or set(old.parents) != parents:
            return False
        try:
            was, now = self.models[BASE].rendering(old), self.models[HEAD].rendering(new)
        except Unresolved:
            return False
        asked = ((r.variants, r.refused, r.queries, r.tables_sought) for r in (was, now))
        is_alike = next(asked) == next(asked) and not self._doubt(key, was, now)
        has_patterns = any(OTHER_COLUMNS in sql for _, sql in now.variants)
        return is_alike and not (has_patterns and was.words != now.words)

    @cached_property
    def opened(self) -> set[str]:
        """Unchanged models that an edit stopped or started reading, and those that lead to them."""
        moved, kept = set[str](), set[str]()
        for old, new in (self.pairs[key] for key in self.touched):
            was = set(old.parents if old else ())
            now = {self.key_of(HEAD, parent) for parent in (new.parents if new else ())}
            moved |= was ^ now
            kept |= was & now if was != now else set()
        opened = moved & self.pairs.keys()
        below = self.below((opened | kept) & self.pairs.keys())
        waiting = list(opened)
        for key in waiting:
            between = [p for p in self.parents_of(key) if p in below and p not in opened]
            opened.update(between)
            waiting += between
        return opened

    def below(self, keys: set[str]) -> set[str]:
        found = set[str]()
        for side, graph in enumerate(self.graphs):
            roots = [node.id for key in keys if (node := self.pairs[key][side])]
            children = [child for root in roots for child in graph.children[root]]
            below = (*children, *(node.id for node in graph.descendants(children)))
            found.update(self.key_of(side, node_id) for node_id in below)
        return found & self.pairs.keys()


def _is_same(before: Query, after: Query) -> bool:
    """A contract hides the columns that it does not list, and dbt refuses a query that has any."""
    shapes = [
        (sorted(q.result.columns.by_name), len(q.result.columns.listed), q.result.columns.unlisted)
        for q in (before, after)
        if q.node.has_dbt_contract
    ]
    is_promised_alike = len(shapes) < 2 or sorted(before.node.declared, key=str) == sorted(
        after.node.declared, key=str
    )
    return (
        before.table.whole == after.table.whole and shapes[:1] == shapes[-1:] and is_promised_alike
    )


def _is_large(form: Form) -> bool:
    rows = form.rows
    height = max((term.height for term in (*form.columns.values, rows.term)), default=0)
    is_wide = len(rows.all_tables) > _MOST_TABLES or len(rows.conditions) > _MOST_CONDITIONS
    return is_wide or height > _GREATEST_HEIGHT


def _without_idle_casts(before: Query, after: Query, models: Models) -> Form:
    """dbt built the base's column with the contract's type, so a cast to that type does nothing."""
    old, new = before.node, after.node
    if not (old.has_dbt_contract and new.has_dbt_contract):
        return after.table
    was, now = (models.declared(node, is_whole=True).by_name for node in (old, new))

    def entry(column: Column) -> Column:
        value, earlier = column.value, before.table.columns.by_name.get(column.name, [None])[0]
        types = {one.type for one in (*was.get(column.name, ()), *now.get(column.name, ()), value)}
        if value.op != "cast" or earlier is None or column.name not in was or len(types) > 1:
            return column
        inner = value.args[0]
        if inner.op == "cast" and _holds_all(inner, value):  # widened, and then cast back
            inner = inner.args[0]
        is_idle = earlier in (value.args[0], inner) or (
            value.type is not None
            and value.type.kind is Kind.INTEGER
            and earlier == value.with_args([inner])
        )
        return column._replace(value=earlier) if is_idle else column

    entries = (entry(e) if isinstance(e, Column) else e for e in after.table.columns.entries)
    return Form(after.table.rows, Columns(entries))


def _holds_all(wide: Term, narrow: Term) -> bool:
    a, b = wide.type, narrow.type
    if a is None or b is None or a.kind is not b.kind:
        return False
    if a.kind is Kind.DECIMAL:
        return a.scale is None or (b.scale is not None and a.scale >= b.scale)
    return a.kind is Kind.INTEGER or (a.kind is Kind.TEXT and a.length is None)
