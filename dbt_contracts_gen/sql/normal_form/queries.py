"""A whole query, clause by clause in the order in which they take effect."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from sqlglot import exp

from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.sql.answers import Unresolved
from dbt_contracts_gen.sql.normal_form import logic
from dbt_contracts_gen.sql.normal_form import terms as t
from dbt_contracts_gen.sql.normal_form.columns import Column, Columns, Rest
from dbt_contracts_gen.sql.normal_form.expressions import (
    QUERIES,
    as_written,
    condition,
    operands,
    read,
    sort_key,
)
from dbt_contracts_gen.sql.normal_form.faults import faults_of
from dbt_contracts_gen.sql.normal_form.joins import Joined
from dbt_contracts_gen.sql.normal_form.pivots import pivoted
from dbt_contracts_gen.sql.normal_form.rows import (
    ONE_ROW,
    Form,
    Rows,
    closed_form,
    distinct,
    grouped,
    lifting,
    sealed,
)
from dbt_contracts_gen.sql.normal_form.scope import Fault, Scope
from dbt_contracts_gen.sql.normal_form.select_list import select_list
from dbt_contracts_gen.sql.normal_form.sources import from_clause, with_other_clauses
from dbt_contracts_gen.sql.normal_form.terms import Rewrite, Term
from dbt_contracts_gen.sql.normal_form.unions import set_operation

_OF_ANY_QUERY = ("with_", "order", "limit", "offset", "joins", "laterals", "hint")
_OF_A_SELECT = ("expressions", "from_", "where", "group", "having", "qualify", "windows")
_OF_A_PART = ("this", "expression", "expressions", "alias", "pivots", "distinct", "by_name")
_GROUPING_SETS = (exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple, exp.Paren)


@dataclass
class _Stage:
    """The rows so far, and all that is still to be computed over them."""

    rows: Rows
    columns: Columns
    having: Term = logic.TRUE
    qualify: Term = logic.TRUE
    order: Term = logic.NULL
    distinct_on: Term = logic.NULL

    @property
    def values(self) -> list[Term]:
        return [*self.columns.values, self.having, self.qualify, self.order, self.distinct_on]

    def holds(self, mark: int) -> bool:
        return any(value.marks & mark for value in self.values)

    def move(self, rows: Rows, change: Rewrite) -> None:
        self.rows, self.columns = rows, self.columns.mapped(change)
        self.having, self.qualify = change(self.having), change(self.qualify)
        self.order, self.distinct_on = change(self.order), change(self.distinct_on)

    def seal(self, op: str, *parts: Term) -> None:
        rows, row = sealed(Term(op, parts, closed=len(parts)))
        self.move(rows, lifting(row))


def read_query(node: Any, around: Scope) -> Form:
    around = _with_ctes(node, Scope(around.reading, around.ctes, around.outer))
    if isinstance(node, exp.Select):
        return _select(node, around)
    if isinstance(node, exp.Pivot):
        source = from_clause(exp.Select(from_=exp.From(this=node.this.copy())), around)
        return pivoted(node, source, around)
    if isinstance(node, exp.SetOperation):
        form = set_operation(node, around)
    elif isinstance(node, exp.Values):
        form = _values(node, around)
    elif isinstance(node, exp.Subquery):
        form = read_query(node.this, around)
    elif isinstance(node, exp.Table):
        source = from_clause(exp.Select(from_=exp.From(this=node.copy())), around)
        return Form(source.rows, source.columns)
    else:
        raise Unresolved("a part of it is not a query")
    # DuckDB lets a union's `order by` name a column as one of the branches does.
    named = list(node.args["order"].find_all(exp.Column)) if node.args.get("order") else []
    aliases = [around.reading.name(one.args["table"]) for one in named if one.table]
    scope = Joined(form.rows, dict.fromkeys(aliases, form.columns), form.columns).scope(around)
    if named and (
        aliases or any(a.alias == c.name for a in node.find_all(exp.Alias) for c in named)
    ):
        scope = scope.without_faults()
    stage = _Stage(form.rows, form.columns, order=_order(node, form.columns, scope))
    return with_other_clauses(node, _cut(node, stage, scope), scope, _OF_ANY_QUERY + _OF_A_PART)


def _with_ctes(node: Any, scope: Scope) -> Scope:
    """Each is read when it is first used, since one that is never used cannot change anything."""
    clause, names = node.args.get("with_"), set[str]()
    if clause and any(clause.args.get(key) for key in ("search", "cycle", "udfs")):
        raise Unresolved("its `with` clause holds more than queries")
    for cte in clause.expressions if clause else ():
        name = scope.reading.name(cte.args["alias"])
        if not isinstance(cte.this, (*QUERIES, exp.Values, exp.Pivot)) or cte.args.get("scalar"):
            raise Unresolved(f"its CTE {name} is not a query")
        if name in names and scope.reading.dialect != "snowflake":
            scope.reading.faults.setdefault(Fault("twice", name), cte)
        names.add(name)
        if not name.startswith("__dbt__cte__"):  # an ephemeral parent is a model of its own
            may_recur = clause.args.get("recursive") or scope.reading.semantics.recurs_unasked
            form: Callable[[], Form] = cache(partial(_cte, cte, name, scope, bool(may_recur)))
            scope = replace(scope, ctes={**scope.ctes, name: form})
    return scope


def _cte(cte: exp.CTE, name: str, scope: Scope, may_recur: bool) -> Form:
    reading, body = scope.reading, cte.this.unnest()
    names = [reading.name(column) for column in cte.args["alias"].columns]
    later = body.expression.find_all(exp.Table) if isinstance(body, exp.SetOperation) else ()
    if not (may_recur and any(not one.db and reading.name(one.this) == name for one in later)):
        form = read_query(cte.this, scope)
        return Form(form.rows, form.columns.renamed(names))
    start = read_query(body.this, _with_ctes(body, scope)).columns.renamed(names)
    places = Columns(
        e._replace(value=Term("position", data=at))
        if isinstance(e, Column)
        else e._replace(find=lambda key: Term("column", data=key))
        for at, e in enumerate(start.entries)
    )
    so_far = closed_form(Term("so far", data=sum(1 for _ in _ancestors(cte))), places)
    whole = read_query(cte.this, replace(scope, ctes={**scope.ctes, name: lambda: so_far}))
    key = [as_written(cte, scope, "this", "alias")] if cte.args.get("key_expressions") else []
    return closed_form(Term("recursion", (whole.whole, *key), closed=1), places)


def _ancestors(cte: exp.CTE) -> Iterator[exp.CTE]:
    found = cte.find_ancestor(exp.CTE)
    while found:
        yield found
        found = found.find_ancestor(exp.CTE)


def _values(node: exp.Values, scope: Scope) -> Form:
    rows = [row.expressions if isinstance(row, exp.Tuple) else [row] for row in node.expressions]
    cells = zip(*([read(cell, scope) for cell in row] for row in rows), strict=False)
    columns = Columns(
        Column("", Term("values", column), frozenset((f"col{at}", f"column{at + 1}")))
        for at, column in enumerate(cells)
    )
    table = Term("values", data=len(rows))
    scope.reading.note("table", "values", node, table, *columns.values)
    return closed_form(table, columns)


def _select(node: exp.Select, around: Scope) -> Form:
    source, reading = from_clause(node, around), around.reading
    if (group := node.args.get("group")) and group.find(*_GROUPING_SETS[:3]):
        source = source.closed()  # a key is null in some rows, whatever its formula says
    scope = source.scope(around)
    scope.windows = {reading.name(window.this): window for window in node.args.get("windows") or ()}
    if node.args.get("match") or node.args.get("pivots") or node.args.get("connect"):
        raise Unresolved("it uses `match_recognize` or `connect by`, which we cannot read")
    columns = select_list(node, scope)
    scope.clause = "where"
    rows = source.rows.filtered(_filter(node, "where", scope))
    rows = rows.without_idle_outer_joins()
    scope.clause = "other"
    # From here on, `select a.id` settles which table's `id` is meant.
    scope.aliases |= {c.name: c.value for c in columns.listed if scope.is_ambiguous(c.name)}
    stage = _Stage(rows, columns, _filter(node, "having", scope), _filter(node, "qualify", scope))
    stage.order = _order(node, columns, scope)
    unique = node.args.get("distinct")
    if unique and (on := unique.args.get("on")):
        stage.distinct_on = t.set_of(_key(key, columns, scope) for key in on.expressions or [on])

    keys = _group_keys(node, columns, scope)
    for fault in faults_of(node, columns, keys, scope):
        reading.faults.setdefault(fault, node)
    if renumber := stage.rows.renumbering():
        stage.move(stage.rows.mapped(renumber), renumber)
        keys = list(map(renumber, keys))
    _group(node, keys, stage, scope)
    stage.rows, stage.having = stage.rows.filtered(stage.having), logic.TRUE
    if stage.holds(t.WINDOW):
        over = stage.rows.over
        bind: Rewrite = t.rewriting(lambda v: over(bind(v.args[0])) if v.op == "window" else None)
        stage.move(stage.rows, bind)
    stage.rows, stage.qualify = stage.rows.filtered(stage.qualify), logic.TRUE
    if stage.holds(t.SPREAD):
        calls = (part for part in t.parts_of(stage.values, t.in_this_row) if part.op == "spread")
        stage.seal("spreading", stage.rows.term, t.set_of(calls))
    if unique:
        _distinct(unique, stage, scope)
    form = _cut(node, stage, scope)
    if kind := node.args.get("kind"):  # BigQuery's `select as struct`
        form = Form(form.rows, _as_one_value(str(kind).lower(), form.columns))
    return with_other_clauses(
        node, form, scope, (*_OF_ANY_QUERY, *_OF_A_SELECT, "distinct", "kind")
    )


def _as_one_value(kind: str, columns: Columns) -> Columns:
    whole = Term("value table", (columns.whole,), kind)
    return Columns([*columns.entries, Rest(lambda name: Term("member", (whole,), name))])


def _filter(node: exp.Select, clause: str, scope: Scope) -> Term:
    found = []
    for part in operands(node.args[clause].this, exp.And) if node.args.get(clause) else ():
        found.append(condition(part, scope))
        scope.reading.note("filter", clause, part, found[-1], *logic.conjuncts(found[-1]))
    return logic.connected("and", found)


def _key(node: Any, columns: Columns, scope: Scope, *, aliases_first: bool = True) -> Term:
    """In `group by` or `order by`, where a number is a position."""
    if isinstance(node, exp.Literal) and node.is_int:
        leading = columns.entries[: int(node.name)]
        is_listed = len(leading) == int(node.name) > 0 and not Columns(leading).rests
        return leading[-1].value if is_listed else Term("position", (columns.whole,), node.name)
    if isinstance(node, exp.Var) and node.name.lower() == "all":
        return Term("values", columns.values)
    is_bare = isinstance(node, exp.Column) and not node.table
    if is_bare and aliases_first and (name := scope.reading.name(node)) in columns.by_name:
        return columns.find(name) or read(node, scope)
    return read(node, scope)


def _order(node: Any, columns: Columns, scope: Scope) -> Term:
    order = node.args.get("order")
    if not order:
        return logic.NULL
    keys = Term("order", [sort_key(k, _key(k.this, columns, scope)) for k in order.expressions])
    scope.reading.note("order", "", order, keys)
    return keys


def _group_keys(node: exp.Select, columns: Columns, scope: Scope) -> list[Term]:
    group = node.args.get("group")
    parts = [leaf for part in group.iter_expressions() for leaf in _leaves(part)] if group else []
    if group and group.args.get("all") and not parts:
        keys = [v for v in columns.values if v.marks and not v.marks & (t.AGGREGATE | t.WINDOW)]
        # A column is a key even if it holds a constant, and then no rows give no group.
        plain = (item for item in node.expressions if not item.find(exp.AggFunc, exp.Window))
        return keys or [logic.TRUE] * any(item.find(exp.Column, exp.Star) for item in plain)
    first = scope.reading.semantics.groups_by_alias
    keys = [_key(part, columns, scope, aliases_first=first) for part in parts]
    return [_as_alias(key, [*keys[:at], *keys[at + 1 :]], scope) for at, key in enumerate(keys)]


def _as_alias(key: Term, others: list[Term], scope: Scope) -> Term:
    """Were it a table's column, the item with that alias would read one that is not grouped."""
    if key.op != "column or alias":
        return key
    column, alias = key.args
    if alias.marks & (t.AGGREGATE | t.WINDOW):  # which cannot be grouped by
        return column
    is_real = (n for n in scope.aliases if scope.has(n) or n in scope.shadowed)
    if any(scope.columns.find(name) == column for name in is_real):
        return key
    own, grouped_by = (
        {part for part in t.parts_of(terms, t.in_this_row) if part.op in t.OF_A_ROW}
        for terms in ([alias], [*others, column])
    )
    return alias if own - grouped_by else key


def _group(node: exp.Select, keys: list[Term], stage: _Stage, scope: Scope) -> None:
    group = node.args.get("group")
    parts = list(group.iter_expressions()) if group else []
    if group and (
        group.args.get("totals") or any(isinstance(p, _GROUPING_SETS[:4]) for p in parts)
    ):
        layout = list(map(_layout, parts)), bool(group.args.get("totals"))
        rows, row = sealed(Term("grouping sets", (stage.rows.term, *keys), layout))
        lift = lifting(row, keys, is_grouped=True)
        # Even a constant key is null in the rows that leave it out.
        stage.move(rows, lambda value: t.field(row, value) if value in keys else lift(value))
    elif keys:
        stage.move(*grouped(stage.rows, keys))
    elif stage.holds(t.AGGREGATE) and not _has_bare_column(stage):
        # There is one row whatever is aggregated, so that belongs to the columns.
        total = Term("match", (stage.rows.term,), "total", closed=1)
        stage.move(ONE_ROW, lifting(total, is_grouped=True))
    elif group or node.args.get("having") or stage.holds(t.AGGREGATE) or _may_aggregate(stage):
        calls = (part for part in t.parts_of(stage.values, t.in_this_row) if part.op == "foreign")
        manner = bool(group), bool(node.args.get("having")), stage.holds(t.AGGREGATE)
        rows, row = sealed(Term("perhaps total", (stage.rows.term, t.set_of(calls)), manner))
        stage.move(rows, lifting(row, is_grouped=True))
    if group:
        scope.reading.note("grouping", "", group, *stage.rows.tables, *keys)


def _may_aggregate(stage: _Stage) -> bool:
    return stage.holds(t.FOREIGN) and not _has_bare_column(stage)


def _has_bare_column(stage: _Stage) -> bool:
    """Then the select is no aggregate, whatever the functions are that we do not know."""

    def enters(term: Term) -> tuple[Term, ...]:
        return () if term.op in ("foreign", "aggregate") else t.in_this_row(term)

    return any(part.op in t.OF_A_ROW for part in t.parts_of(stage.values, enters))


def _leaves(node: Any) -> Iterator[Any]:
    if isinstance(node, _GROUPING_SETS):
        for part in node.iter_expressions():
            yield from _leaves(part)
    else:
        yield node


def _layout(node: Any) -> object:
    is_set = isinstance(node, _GROUPING_SETS)
    return (node.key, [_layout(part) for part in node.iter_expressions()]) if is_set else "key"


def _distinct(node: exp.Distinct, stage: _Stage, scope: Scope) -> None:
    if node.args.get("on"):
        keys = stage.distinct_on
        stage.seal("first of each", stage.rows.ordered, keys, stage.order)
        stage.rows = replace(stage.rows, keys=(frozenset(stage.distinct_on.args),))
    else:
        stage.move(*distinct(Form(stage.rows, stage.columns)))
    scope.reading.note("grouping", "distinct", node, *stage.rows.tables)


def _cut(node: Any, stage: _Stage, scope: Scope) -> Form:
    if stage.order != logic.NULL:
        stage.rows = replace(stage.rows, order=stage.order)
    clauses = [node.args[key] for key in ("limit", "offset") if node.args.get(key)]
    if clauses:
        sizes = [as_written(clause, scope) for clause in clauses]
        keys, order = stage.rows.keys, stage.rows.order
        rows, row = sealed(Term("limit", (stage.rows.ordered, *sizes), closed=1 + len(sizes)))
        lift = lifting(row)
        kept = tuple(frozenset(map(lift, key)) for key in keys)
        stage.move(replace(rows, keys=kept, order=order), lift)
        for clause, size in zip(clauses, sizes, strict=True):
            scope.reading.note("limit", clause.key, clause, size, row)
    return Form(stage.rows, stage.columns)
