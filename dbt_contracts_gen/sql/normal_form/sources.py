"""A `from` clause: its tables, subqueries, table functions and joins."""

from typing import Any

from sqlglot import exp

from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.sql.answers import Unresolved
from dbt_contracts_gen.sql.normal_form.columns import Column, Columns, Rest
from dbt_contracts_gen.sql.normal_form.expressions import QUERIES, as_written, read
from dbt_contracts_gen.sql.normal_form.joins import Joined, joined
from dbt_contracts_gen.sql.normal_form.pivots import pivoted
from dbt_contracts_gen.sql.normal_form.references import member, reference
from dbt_contracts_gen.sql.normal_form.rows import ONE_ROW, Form, Rows, closed_form, sealed
from dbt_contracts_gen.sql.normal_form.scope import Scope
from dbt_contracts_gen.sql.normal_form.terms import Term, field
from dbt_contracts_gen.sql.words import UNKNOWN

_AROUND_A_TABLE = ("alias", "joins", "laterals", "pivots")
_NAMES_A_TABLE = ("this", "db", "catalog", *_AROUND_A_TABLE)
_NO_TABLE = Joined(Rows(()), {}, Columns())
_ONE_ROW = Joined(ONE_ROW, {}, Columns())
_CROSS_JOIN, _LEFT_JOIN = exp.Join(kind="CROSS"), exp.Join(side="LEFT")


def from_clause(select: Any, around: Scope) -> Joined:
    start = select.args.get("from_")
    first = _source(start.this, _NO_TABLE, around) if start else _ONE_ROW
    return _with_joins(first, select, around)


def _with_joins(left: Joined, holder: Any, around: Scope) -> Joined:
    has_comma = False
    for join in holder.args.get("joins") or ():
        if join.kind == "ARRAY":
            raise Unresolved("it uses `array join`, which we cannot read")
        right = _source(join.this, left, around)
        is_outer = isinstance(join.this, exp.Lateral) and join.this.args.get("cross_apply") is False
        left = joined(_LEFT_JOIN if is_outer else join, left, right, around, _label(right))
        left = _with_pivots(left, join, around)
        if has_comma and join.side in ("RIGHT", "FULL"):  # a comma binds less tightly than a join
            left = left._replace(rows=left.rows.filtered(Term("after a comma")))
        has_comma |= not any(value for key, value in join.args.items() if key != "this")
    for lateral in holder.args.get("laterals") or ():
        right = _source(lateral, left, around)
        left = joined(_CROSS_JOIN, left, right, around, _label(right))
    return left


def _label(side: Joined) -> str:
    return next(iter(side.sources), "")


def _source(node: Any, left: Joined, around: Scope) -> Joined:
    reading, alias = around.reading, node.args.get("alias")
    if isinstance(node, exp.Subquery) and not alias and _holds_tables(node.this):
        result = _source(node.this, _NO_TABLE, around)
    else:
        form = _form(node, left, around)
        names = [reading.name(name) for name in alias.columns] if alias else []
        is_function = not (_is_table(node) or _is_query(node))
        columns = form.columns if is_function else form.columns.renamed(names)
        name = reading.name(alias) or (_own_name(node, around) if _is_table(node) else "")
        rows = form.rows
        if alias and UNKNOWN in name.lower():  # it may stand for a whole clause
            rows = rows.filtered(Term("unknown", data=name))
        result = Joined(rows, {name or f" {len(left.sources)}": columns}, columns)
    result = _with_pivots(result, node, around)
    return result if isinstance(node, exp.Select) else _with_joins(result, node, around)


def _own_name(table: Any, scope: Scope) -> str:
    """We quote the name that `ref()` gives, where dbt may not."""
    is_ours = table.db.startswith(("dcg_parent_", "dcg_this"))
    return str(table.name.lower()) if is_ours else scope.reading.name(table.this)


def _with_pivots(source: Joined, node: Any, around: Scope) -> Joined:
    for pivot in node.args.get("pivots") or ():
        rows, columns = pivoted(pivot, source, around)
        alias = pivot.args.get("alias")
        names = [around.reading.name(name) for name in alias.columns] if alias else []
        columns = columns.renamed(names)
        source = Joined(rows, {around.reading.name(alias) or _label(source): columns}, columns)
    return source


def _holds_tables(node: Any) -> bool:
    """As in `from (a join b on ...)`."""
    if isinstance(node, exp.Subquery):
        return bool(node.alias or node.args.get("joins")) or _holds_tables(node.this)
    return isinstance(node, exp.Table)


def _is_table(node: Any) -> bool:
    return isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier)


def _is_query(node: Any) -> bool:
    inner = node.this if isinstance(node, exp.Lateral) else node
    return isinstance(inner, (*QUERIES, exp.Values))


def _form(node: Any, left: Joined, around: Scope) -> Form:
    scope = left.scope(around)
    if _is_query(node):
        return _derived(node, scope)
    if not _is_table(node):
        return _function(node, scope)
    reading = around.reading
    names = [reading.name(part) for part in node.parts]
    if len(names) > 1 and scope.source(names[0]):  # `from orders o, o.items` unnests a column
        path = exp.Column(this=node.parts[1].copy(), table=node.parts[0].copy())
        value = reference(path, scope)
        for part in node.parts[2:]:
            value = member(value, part.name)
        return _rows_of(Term("unnest", (value,)), node, scope)
    if len(names) == 1:
        reading.bare_names[names[0]] = names[0] in around.ctes and reading.bare_names.get(
            names[0], True
        )
    if len(names) == 1 and names[0] in around.ctes:
        form = around.ctes[names[0]]()
    else:
        form = reading.table_named(node.catalog, node.db, node.name)
    reading.note("table", reading.name(node.args.get("alias")), node, *form.rows.tables)
    return with_other_clauses(node, form, scope, _NAMES_A_TABLE)


def with_other_clauses(node: Any, form: Form, scope: Scope, understood: tuple[str, ...]) -> Form:
    """Such as `tablesample`. They may read any column, and do anything to the rows."""
    if not any(value for key, value in node.args.items() if key not in understood):
        return form
    anything = replace(scope, columns=Columns([Rest(lambda name: Term("word", data=name))]))
    clauses = as_written(node, anything, *understood)
    scope.reading.note("limit", "", node, clauses)
    table = Term("clauses", (clauses, form.rows.ordered, form.whole), closed=3)
    rest = [] if form.columns.rests or not node.args.get("match") else anything.columns.rests
    return closed_form(table, Columns([*form.columns.entries, *rest]))


def _derived(node: Any, scope: Scope) -> Form:
    is_lateral = isinstance(node, exp.Lateral)
    if not scope.sources:
        return scope.reading.read_query(node.this if is_lateral else node, scope)
    inner, outer = scope.inner(is_last_resort=not is_lateral)
    form = scope.reading.read_query(node.this if is_lateral else node, inner)
    if not outer.arguments:
        return form
    table = Term("lateral", (form.rows.ordered,), outer.depth, closed=1)
    return closed_form(table, form.columns, *outer.arguments)


def _function(node: Any, scope: Scope) -> Form:
    call = as_written(node, scope, *_AROUND_A_TABLE, "offset", "cross_apply")
    return _rows_of(call, node, scope)


def _rows_of(call: Term, node: Any, scope: Scope) -> Form:
    """A table function, whose columns are known by their position or by their own names."""
    reading, alias, offset = scope.reading, node.args.get("alias"), node.args.get("offset")
    rows, row = sealed(Term("function", data=bool(offset)), call)
    reading.note("table", reading.name(alias), node, call)
    names = [reading.name(name) for name in alias.columns] if alias else []
    typed = (
        [read(c.args["kind"], scope) for c in alias.columns if c.args.get("kind")] if alias else []
    )

    def value(key: object) -> Term:
        return field(row, Term("result", typed, (key, names) if typed else key))

    entries: list[Column | Rest] = [Column(name, value(at)) for at, name in enumerate(names)]
    if isinstance(offset, exp.Identifier):
        entries.append(Column(reading.name(offset), value("offset")))
    return Form(rows, Columns([*entries, Rest(value)]))
