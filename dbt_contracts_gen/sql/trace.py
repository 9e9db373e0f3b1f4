"""Follow columns through one SQL query: renames, CTEs, stars, joins, filters and unions."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from msgspec import Struct
from sqlglot import exp

from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.sql.answers import Unresolved
from dbt_contracts_gen.sql.parsing import may_name_a_column, parse_query
from dbt_contracts_gen.sql.relations import (
    NOTHING,
    Origin,
    Origins,
    Relation,
    Star,
    merged,
    perhaps,
    side_by_side,
    stacked,
)
from dbt_contracts_gen.sql.scope import Scope
from dbt_contracts_gen.sql.words import OTHER_COLUMNS, UNKNOWN, UNMENTIONED

# A table's database, schema and name, to the id of the parent that it is.
FindParent = Callable[[str, str, str], str | None]
_QUERIES = (exp.Select, exp.SetOperation, exp.Subquery)
_READ_FIRST = ("expressions", "from_", "joins", "laterals", "with_", "pivots")
_BY_POSITION_OR_PATTERN = (exp.Columns, exp.PositionalColumn, exp.Parameter)
_UNKNOWN_TABLE = Relation(stars=(Star(""),))


class Trace(Struct, frozen=True):
    result: Relation
    named: Origins  # the query fails without these, even where its result does not use them
    parents: frozenset[str]  # those that it was seen to read


def trace_query(
    sql: str, dialect: str | None, find_parent: FindParent, values_only: bool = False
) -> Trace:
    """With `values_only`, a column that is only counted or compared is no origin."""
    tracer, query = _Tracer(find_parent, values_only), parse_query(sql, dialect)
    try:
        result = tracer.relation(query, Scope())
    except Unresolved:
        raise
    except Exception as error:  # on odd input sqlglot raises more than its own errors
        raise Unresolved("its SQL could not be parsed") from error
    return Trace(result, frozenset(tracer.named), frozenset(tracer.parents))


class _Tracer:
    def __init__(self, find_parent: FindParent, values_only: bool) -> None:
        self._find_parent, self._values_only = find_parent, values_only
        self.named: set[Origin] = set()
        self.parents: set[str] = set()

    def relation(self, node: Any, outer: Scope) -> Relation:
        """The result of a query, or of one item of a `from` clause."""
        scope = Scope(self._ctes(node, outer), outer)
        if isinstance(node, exp.Select):
            result = self._select(node, scope)
        elif isinstance(node, exp.SetOperation):
            result = self._clauses(node, self._set_operation(node, scope), scope)
        elif isinstance(node, exp.Subquery):
            result = self._clauses(node, self.relation(node.this, scope), scope)
        elif isinstance(node, exp.Pivot):
            result = self._pivot(node, self.relation(node.this, scope), scope)
        elif isinstance(node, exp.Lateral) and isinstance(node.this, _QUERIES):
            result = self.relation(node.this, scope)
        elif isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            result = self._table(node, scope)
        else:  # unnest, flatten, values or a table function
            read = self._read(_arguments(node, but=("alias", "joins", "pivots")), scope)
            listed = tuple((name.lower(), read) for name in node.alias_column_names)
            return Relation(listed, (Star(""),), perhaps(read), read)
        result = self._renamed(result, node.alias_column_names)
        for pivot in node.args.get("pivots") or ():
            result = self._pivot(pivot, result, scope, node.alias_or_name.lower())
        return result

    def _ctes(self, node: Any, outer: Scope) -> Mapping[str, Relation]:
        scope = Scope(dict(outer.ctes), outer)
        for cte in node.args["with_"].expressions if node.args.get("with_") else ():
            name, body = cte.alias.lower(), cte.this.unnest()
            if self._find_parent("", "", name) and name.startswith("__dbt__cte__"):
                continue  # an ephemeral parent, which is traced as a model of its own
            if not isinstance(body, (*_QUERIES, exp.Values, exp.Pivot)):
                raise Unresolved(f"its CTE {name} is not a query")
            recursive = isinstance(body, exp.SetOperation) and any(
                not t.db and t.name.lower() == name for t in body.expression.find_all(exp.Table)
            )
            if recursive:
                anchor = self._renamed(self.relation(body.this, scope), cte.alias_column_names)
                scope.ctes = {**scope.ctes, name: anchor}
            result = self._renamed(self.relation(cte.this, scope), cte.alias_column_names)
            if recursive:  # further rounds may move a value into any column
                result = replace(result, possible_origins=perhaps(result.everything))
            scope.ctes = {**scope.ctes, name: result}
        return scope.ctes

    def _table(self, table: exp.Table, scope: Scope) -> Relation:
        catalog, schema, name = table.catalog.lower(), table.db.lower(), table.name.lower()
        if not schema and name in scope.ctes:
            return scope.ctes[name]
        if parent := self._find_parent(catalog, schema, name):
            self.parents.add(parent)
            return Relation(stars=(Star(parent),))
        if scope.source(catalog or schema):  # `from orders o, o.items` unnests a column
            read = self._note(scope.resolve([part.name.lower() for part in table.parts]))
            return Relation((), (Star(""),), perhaps(read), read)
        return _UNKNOWN_TABLE

    def _select(self, select: exp.Select, scope: Scope) -> Relation:
        start = [select.args["from_"].this] if select.args.get("from_") else []
        joins = [*start, *(select.args.get("joins") or ()), *(select.args.get("laterals") or ())]
        rows = merged([self._join(item, scope) for item in joins]) | scope.joined.rows
        outputs = []
        for item in select.expressions:
            output = self._projection(item, scope)
            outputs.append(output)
            if item.find(exp.Explode, exp.Unnest) or _groups_by_all(select, item):
                rows |= self._note(output.everything)
        result = replace(side_by_side(outputs), rows=rows)
        if select.args.get("kind") or select.args.get("match"):  # `as struct`, match_recognize
            result = side_by_side((result, scope.joined)).reshaped()
        return self._clauses(select, result, scope)

    def _join(self, item: Any, scope: Scope) -> Origins:
        """Add a source to the scope, and return what its join depends on."""
        if isinstance(item, exp.Join) and item.kind == "ARRAY":  # ClickHouse's unnest
            return self._read(_arguments(item, but=()), scope)
        source = item.this if isinstance(item, exp.Join) else item
        while isinstance(source, exp.Subquery) and not source.alias and _is_joined(source.this):
            source = source.this
        rows = NOTHING
        if isinstance(source, exp.Subquery) and _is_joined(source.this):
            inner = Scope(scope.ctes, scope)
            rows = self._join(source.this, inner)
            relation = inner.joined
        else:
            relation = self.relation(source, scope)
        pivots = source.args.get("pivots")
        alias = (pivots and pivots[-1].alias) or source.alias_or_name
        scope.sources.append((alias.lower(), relation))
        if not isinstance(source, exp.Select):
            rows |= merged([self._join(join, scope) for join in source.args.get("joins") or ()])
        if isinstance(item, exp.Join):
            keys = [key.name.lower() for key in item.args.get("using") or ()]
            rows |= self._note(merged(r.origins(key) for key in keys for _, r in scope.sources))
            rows |= self._read(_arguments(item, but=("this", "using")), scope)
            if item.method.upper() == "NATURAL":
                rows |= self._note(perhaps(scope.joined.everything))
            if item.kind in ("SEMI", "ANTI") and item.side != "RIGHT":  # it only filters
                rows |= scope.sources.pop()[1].rows
        return rows

    def _projection(self, item: Any, scope: Scope) -> Relation:
        if isinstance(item, exp.Star):
            return self._star(item, scope.joined, scope)
        is_star = isinstance(item, exp.Column) and isinstance(item.this, exp.Star)
        if is_star and (source := scope.source(item.table.lower())):
            return self._star(item.this, source, scope)
        origins = self._read([item], scope)
        name = item.output_name.lower()
        is_unnamed = OTHER_COLUMNS in name or UNKNOWN in name
        if is_unnamed or item.is_star or item.find(exp.Columns) or isinstance(item, exp.Aliases):
            return Relation((), (Star(""),), perhaps(origins))
        if isinstance(item, exp.Alias):
            scope.aliases[name] = origins
        elif not isinstance(item, exp.Column):  # each warehouse names it in its own way
            return Relation(((name, origins),), possible_origins=perhaps(origins))
        return Relation(((name, origins),))

    def _star(self, star: exp.Star, source: Relation, scope: Scope) -> Relation:
        left_out = [column.name.lower() for column in star.args.get("except_") or ()]
        replaced, renamed = star.args.get("replace") or (), star.args.get("rename") or ()
        changed = [(a.alias.lower(), self._read([a.this], scope)) for a in (*replaced, *renamed)]
        gone = [*(a.alias.lower() for a in replaced), *(a.this.name.lower() for a in renamed)]
        self._note(merged(source.origins(name) for name in (*left_out, *gone)))
        # `exclude (a.id)` leaves the `id` of the other tables in.
        gone += (c.name.lower() for c in star.args.get("except_") or () if not c.text("table"))
        kept = source.without(name.removeprefix(UNMENTIONED) for name in gone)
        if changed:  # a star keeps the order of the columns unknown
            kept = replace(kept, stars=(*kept.stars, Star("")))
        return replace(kept, columns=(*kept.columns, *changed))

    def _clauses(self, query: Any, result: Relation, scope: Scope) -> Relation:
        """Filters, grouping and ordering decide which rows there are."""
        if not isinstance(query, exp.Select):
            scope = Scope(scope.ctes, scope.outer, [("", result)])
        rows = result.rows
        for clause in _arguments(query, but=(*_READ_FIRST, "this", "expression", "alias")):
            if isinstance(clause, exp.Distinct) and not clause.args.get("on"):
                rows |= result.everything
            elif not isinstance(clause, exp.Group | exp.Order | exp.Distinct):
                rows |= self._read([clause], scope)
            else:
                keys = merged([self._key(key, clause, result, scope) for key in _keys(clause)])
                is_cut = any(query.args.get(key) for key in ("limit", "offset", "distinct"))
                rows |= keys if is_cut or not isinstance(clause, exp.Order) else NOTHING
        return replace(result, rows=rows)

    def _key(self, key: Any, clause: Any, result: Relation, scope: Scope) -> Origins:
        if isinstance(key, exp.Literal) and key.is_int:
            if result.stars or not 0 < int(key.name) <= len(result.columns):
                return self._note(perhaps(result.everything))
            return result.columns[int(key.name) - 1][1]
        is_bare = isinstance(key, exp.Column) and not key.table
        if isinstance(clause, exp.Order) and is_bare and key.name.lower() in scope.aliases:
            return scope.aliases[key.name.lower()]
        if isinstance(key, exp.Var):  # order by all
            return result.everything
        return self._read([key], scope)

    def _set_operation(self, node: exp.SetOperation, scope: Scope) -> Relation:
        top, bottom = self.relation(node.this, scope), self.relation(node.expression, scope)
        by_name = bool(node.args.get("by_name"))
        if not by_name:  # both sides must keep their number of columns
            self._note(top.starred | bottom.starred)
        result = stacked(top, bottom, by_name=by_name)
        if node.args.get("distinct") or not isinstance(node, exp.Union):
            return replace(result, rows=result.rows | top.everything | bottom.everything)
        return result

    def _pivot(self, pivot: exp.Pivot, source: Relation, scope: Scope, alias: str = "") -> Relation:
        inner = Scope(scope.ctes, scope, [(alias, source)])
        read = self._read(_arguments(pivot, but=("this", "alias", "columns", "with_")), inner)
        self._note(perhaps(source.everything))
        return replace(source, possible_origins=source.possible_origins | read).reshaped()

    def _renamed(self, relation: Relation, names: list[str]) -> Relation:
        """`t (a, b)` names columns by their position."""
        if not names:
            return relation
        if relation.stars:
            mixed = self._note(perhaps(relation.everything))
            listed = tuple((name.lower(), mixed) for name in names)
            return replace(relation, columns=(*listed, *relation.columns), possible_origins=mixed)
        pairs = zip(names, relation.columns, strict=False)
        listed = tuple((name.lower(), origins) for name, (_, origins) in pairs)
        return replace(relation, columns=(*listed, *relation.columns[len(names) :]))

    def _read(self, expressions: list[Any], scope: Scope) -> Origins:
        """Everything that these expressions read."""
        found: list[Origins] = []
        while expressions:
            node = expressions.pop()
            if self._values_only and _hides_values(node):
                continue
            if isinstance(node, _QUERIES):
                inner = self.relation(node, scope)
                found += (inner.rows, NOTHING if _only_counted(node) else inner.everything)
                continue
            if isinstance(node, exp.Column) and _may_be_any_column(node):
                found.append(perhaps(scope.joined.everything))
            elif isinstance(node, exp.Column) and not node.is_star:
                found.append(scope.resolve([part.name.lower() for part in node.parts]))
            elif isinstance(node, exp.Star) and not isinstance(node.parent, exp.Count):
                table = node.parent.text("table").lower() if node.parent else ""
                source = scope.source(table) if table else scope.joined
                found.append(source.everything if source else scope.resolve([table]))
            elif isinstance(node, exp.Identifier) and isinstance(node.parent, exp.Dot | exp.Lambda):
                # In `f(payload -> 'key')` and `name.upper()` the parser sees no column.
                found.append(perhaps(scope.resolve([node.name.lower()])))
            elif isinstance(node, _BY_POSITION_OR_PATTERN) or _names_by_text(node):
                found.append(perhaps(scope.joined.everything))
            elif isinstance(node, exp.Table):
                found.append(perhaps(self._table(node, scope).everything))
            expressions += node.iter_expressions()
        return self._note(merged(found))

    def _note(self, origins: Origins) -> Origins:
        self.named |= origins
        return origins


def _arguments(node: Any, but: tuple[str, ...]) -> list[Any]:
    return [child for child in node.iter_expressions() if child.arg_key not in but]


def _keys(clause: Any) -> Iterator[Any]:
    for child in clause.iter_expressions():
        if isinstance(child, exp.Ordered | exp.Tuple | exp.Rollup | exp.Cube | exp.GroupingSets):
            yield from _keys(child)
        else:
            yield child


def _is_joined(node: Any) -> bool:
    """Whether parentheses hold tables, as in `from (a join b on ...)`, and not a query."""
    if isinstance(node, exp.Subquery):
        return bool(node.alias or node.args.get("joins")) or _is_joined(node.this)
    return isinstance(node, exp.Table)


def _groups_by_all(select: exp.Select, item: Any) -> bool:
    group = select.args.get("group")
    return bool(group and group.args.get("all") and not item.find(exp.AggFunc))


def _only_counted(query: Any) -> bool:
    return isinstance(query.parent, exp.Exists)


def _hides_values(node: Any) -> bool:
    steers_window = isinstance(node.parent, exp.Window) and node.arg_key != "this"
    return steers_window or isinstance(node, exp.Count | exp.ApproxDistinct | exp.Predicate)


def _names_by_text(node: Any) -> bool:
    """Snowflake's `identifier('name')`."""
    is_call = isinstance(node, exp.Anonymous) and node.name.lower() == "identifier"
    return is_call or bool(node.key == "dynamicidentifier")


def _may_be_any_column(column: exp.Column) -> bool:
    name = column.name.lower()
    return OTHER_COLUMNS in name or (UNKNOWN in name and may_name_a_column(column))
