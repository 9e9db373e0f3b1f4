"""An expression as a term."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from sqlglot import exp

from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.model.types import (
    BOOLEAN,
    NUMERIC_KINDS,
    TEMPORAL_KINDS,
    TEXT,
    DataType,
    Kind,
)
from dbt_contracts_gen.sql.answers import Unresolved
from dbt_contracts_gen.sql.normal_form import logic
from dbt_contracts_gen.sql.normal_form.references import member, members, reference
from dbt_contracts_gen.sql.normal_form.rows import ONE, Form
from dbt_contracts_gen.sql.normal_form.scope import Outer, Scope, dialect_named, is_built_in
from dbt_contracts_gen.sql.normal_form.spellings import (
    DATE_PARTS,
    date_part,
    formats_written,
    names_taken,
    negated_likes,
    respelled,
)
from dbt_contracts_gen.sql.normal_form.terms import Term, by_digest, set_of
from dbt_contracts_gen.sql.words import OWN_TYPE

QUERIES = (exp.Select, exp.SetOperation, exp.Subquery)
_SIGNS = {exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_AROUND_AN_AGGREGATE = (exp.Filter, exp.WithinGroup, exp.IgnoreNulls, exp.RespectNulls)
# They skip nulls, and give the same whatever the order of their rows.
_PLAIN_AGGREGATES = (exp.Sum, exp.Min, exp.Max, exp.Avg, exp.Count)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod)
_OPERATORS = (exp.Binary, exp.Between, exp.In)
_NOT_OPERATORS = (exp.Connector, exp.Dot, exp.Kwarg, exp.PropertyEQ, exp.Escape)
_GIVES_ROWS = re.compile(
    r"(?:pos)?explode\w*|inline\w*|stack|unnest|unlist|arrayjoin|\w*generate_?(?:series|subscripts)"
    r"|jsonb?_?(?:each\w*|array_elements\w*|object_keys|keys|\w+_recordset|path_query|tuple)"
    r"|regexp_matches|\w+_to_table|each|skeys|svals|st_dump\w*|st_subdivide"
)
_VOLATILE = re.compile(
    r"\w*(?:uuid|random)\w*|randn?|nextval\w*|newid|clock_timestamp|uniform|normal|seq\d"
    r"|monotonically_increasing_id",
)
_TEXT_OF_TEXT = ("lower", "upper", "trim")
_QUANTITIES = NUMERIC_KINDS | TEMPORAL_KINDS | {Kind.INTERVAL}
_TYPES = dict.fromkeys(("div", "neg", "interval", "sum", "abs", "round"), logic.QUANTITY)
_TYPES |= dict.fromkeys(("count", "rownumber", "rank", "denserank", "length"), logic.NUMBER)
_CASELESS = (exp.Var, exp.WindowSpec, exp.Trim, exp.Anonymous, exp.AnonymousAggFunc, exp.Fetch)


def read(node: Any, scope: Scope) -> Term:
    term = _READERS.get(type(node), _call)(node, scope)
    if isinstance(node.parent, _OPERATORS) and _may_bind_otherwise(node, node.parent):
        return Term("unbracketed", (term,))
    return term


def _may_bind_otherwise(node: Any, parent: Any) -> bool:
    """Warehouses rank the rarer operators differently, and the parser has one ranking for all."""
    if not isinstance(node, _OPERATORS) or any(
        isinstance(n, _NOT_OPERATORS) for n in (node, parent)
    ):
        return False
    if isinstance(parent, exp.Predicate):
        return isinstance(node, exp.Predicate)
    is_arithmetic = isinstance(node, _ARITHMETIC) and isinstance(parent, _ARITHMETIC)
    return not (is_arithmetic or type(node) is type(parent) is exp.DPipe)


def as_written(node: Any, scope: Scope, *left_out: str) -> Term:
    """With every argument that the parser found."""
    args, data = [], []
    for key in sorted(node.args, key=lambda key: (key != "this", key)):
        given = node.args[key]
        values = given if isinstance(given, list) else [given]
        for value in values if key not in left_out else ():
            if isinstance(value, exp.Expression):
                args.append(read(value, scope))
                data.append(key)
            elif value is not None:
                text = str(value)
                data.append(f"{key}={text.lower() if isinstance(node, _CASELESS) else text}")
    return Term(node.key, args, tuple(data), type=_type_of(node, args))


def _type_of(node: Any, args: list[Term]) -> DataType | None:
    if isinstance(node, exp.Predicate):
        return None if isinstance(node, exp.Any | exp.All) else BOOLEAN
    if node.key in _TEXT_OF_TEXT:
        return TEXT if args[0].type and args[0].type.kind is Kind.TEXT else None
    if isinstance(node, exp.Div) and not node.args.get("typed"):
        return logic.FRACTION
    return _TYPES.get(node.key)


def _call(node: Any, scope: Scope) -> Term:
    if isinstance(node, QUERIES):
        return _subquery(node, scope)
    if isinstance(node, (exp.AggFunc, *_AROUND_AN_AGGREGATE)):
        call = _aggregate(node, scope)
        if scope.order and not isinstance(node, _PLAIN_AGGREGATES):
            call = Term("ordered", (scope.order, call), closed=1)
        return Term("aggregate", (call,), type=call.type)
    if isinstance(node, exp.Like | exp.ILike) and isinstance(node.expression, exp.Any | exp.All):
        return Term("likes", (as_written(node, scope),), negated_likes(scope.reading.sql))
    if node.args.get("negate"):
        return _negated(as_written(node, scope, "negate"), scope)
    if part := date_part(node):
        unit, value = part
        type_ = logic.NUMBER if unit in DATE_PARTS else None
        return Term("extract", (read(value, scope),), unit, type=type_)
    if plainer := respelled(node):
        return read(plainer, scope)
    term = as_written(node, scope)
    if names := names_taken(node):
        term = Term("named", (term,), names)
    if not isinstance(node, exp.Func) or isinstance(node, exp.Binary):
        return term
    name = node.name.lower() if isinstance(node, exp.Anonymous) else node.key
    if _VOLATILE.fullmatch(name):
        scope.reading.volatile += 1
        which = scope.reading.model, scope.reading.volatile
        return Term("volatile", (term, *sorted(scope.tables, key=by_digest)), which)
    if _GIVES_ROWS.fullmatch(name) and _is_in_select_list(node, scope):
        return Term("spread", (term,))
    if name == "identifier" or isinstance(node, exp.Columns):  # it names columns by text
        return Term("by text", (term, scope.columns.whole))
    if isinstance(node, exp.Anonymous):
        return Term("foreign", (scope.order or logic.NULL, term), closed=1)
    return term


def _is_in_select_list(node: Any, scope: Scope) -> bool:
    is_list = node.key in ("generateseries", "jsonkeys") and scope.reading.dialect != "postgres"
    holder = node.find_ancestor(exp.Select, exp.From, exp.Join, exp.Lateral)
    return isinstance(holder, exp.Select) and node.arg_key != "unnest" and not is_list


def _aggregate(node: Any, scope: Scope) -> Term:
    """Without the mark that it groups rows, since a window may hold it."""
    node = respelled(node) or node
    inner = node.this
    if isinstance(node, exp.Filter) and _is_plain(inner):
        condition = read(node.expression.this, scope)
        return _plain(inner, logic.case([(condition, _argument(inner, scope))]), scope)
    if isinstance(node, _AROUND_AN_AGGREGATE):
        return Term(node.key, (_aggregate(inner, scope), as_written(node, scope, "this")))
    return (
        _plain(node, _argument(node, scope), scope) if _is_plain(node) else as_written(node, scope)
    )


def _is_plain(node: Any) -> bool:
    if not isinstance(node, _PLAIN_AGGREGATES):
        return False
    is_simple = {key for key, value in node.args.items() if value} - {"big_int"} == {"this"}
    return is_simple and not isinstance(node.this, exp.Distinct | exp.Order | exp.Limit)


def _argument(call: Any, scope: Scope) -> Term:
    is_all = isinstance(call.this, exp.Star) and isinstance(call, exp.Count)
    return ONE if is_all else read(call.this, scope)


def _plain(call: Any, value: Term, scope: Scope) -> Term:
    types = {"min": value.type, "max": value.type, "avg": logic.QUANTITY}
    if not dialect_named(scope.reading.dialect).TYPED_DIVISION:
        types["avg"] = logic.FRACTION
    is_big = call.args.get("big_int") is not False  # SQL Server's count is not
    return Term(call.key, (value,), is_big, type=types.get(call.key, _TYPES.get(call.key)))


def _window(node: exp.Window, scope: Scope) -> Term:
    parts: dict[str, Any] = {}
    step: Any = node
    seen = set()
    while step:
        parts = {key: value for key, value in step.args.items() if value} | parts
        name = scope.reading.name(step.args.get("alias"))
        step = None if name in seen else scope.windows.get(name)
        seen.add(name)
    if str(node.args.get("over") or "over").lower() != "over":
        raise Unresolved("it uses `keep`, which we cannot read")
    function = _aggregate(node.this, scope)
    partition = set_of(read(key, scope) for key in parts.get("partition_by", ()))
    keys = parts["order"].expressions if "order" in parts else ()
    order = Term("order", (read(key, scope) for key in keys))
    frame = [read(parts["spec"], scope)] if "spec" in parts else []
    if frame and keys and _is_plain(node.this) and _is_usual_frame(parts["spec"]):
        frame = []
    call = Term("windowed", (function, partition, order, *frame), type=function.type)
    return Term("window", (call,), type=call.type)


def _is_usual_frame(frame: exp.WindowSpec) -> bool:
    words = [str(value).lower() for value in frame.args.values() if value]
    return words[:3] == ["range", "unbounded", "preceding"] and words[3:] in ([], ["current row"])


def _ordered(node: exp.Ordered, scope: Scope) -> Term:
    return sort_key(node, read(node.this, scope))


def sort_key(node: exp.Ordered, value: Term) -> Term:
    if node.args.get("with_fill"):
        raise Unresolved("it uses `with fill`, which we cannot read")
    return Term("sort", (value,), (bool(node.args.get("desc")), bool(node.args.get("nulls_first"))))


def _inner_query(node: Any, scope: Scope) -> tuple[Form, Outer]:
    """Read again if need be, so that parameters are not numbered in the order of their use."""
    inner, outer = scope.inner()
    form = scope.reading.read_query(node, inner)
    if outer.arguments != sorted(outer.arguments, key=by_digest):
        outer.arguments.sort(key=by_digest)
        form = scope.reading.read_query(node, inner)
    return form, outer


def _subquery(node: Any, scope: Scope) -> Term:
    form, outer = _inner_query(node, scope)
    closed = form.rows.ordered, Term("values", form.columns.values)
    return Term("subquery", (*closed, *outer.arguments), outer.depth, closed=2)


def _exists(node: exp.Exists, scope: Scope) -> Term:
    if not isinstance(node.this, QUERIES):
        return as_written(node, scope)
    (rows, _), outer = _inner_query(node.this, scope)
    return Term("exists", (rows.term, *outer.arguments), outer.depth, closed=1, type=BOOLEAN)


def condition(node: Any, scope: Scope) -> Term:
    """One that keeps rows, where null counts as false. So `in` and `exists` are the same."""
    node = node.unnest() if isinstance(node, exp.Paren) else node
    if not (isinstance(node, exp.In) and node.args.get("query")):
        return read(node, scope)
    inner, outer = scope.inner()
    value = outer.parameter(read(node.this, scope))
    form = scope.reading.read_query(node.args["query"], inner)
    listed = form.columns.values
    found = listed[0] if len(listed) == 1 else Term("values", listed)
    rows = form.rows.filtered(logic.compared("=", value, found))
    return Term("exists", (rows.term, *outer.arguments), outer.depth, closed=1, type=BOOLEAN)


def operands(node: Any, kind: type[exp.Connector]) -> Iterator[Any]:
    """Without recursion, since a generated query may join a thousand conditions."""
    waiting = [node]
    while waiting:
        part = waiting.pop()
        if type(part) is kind:
            waiting += (part.expression, part.this)
        elif isinstance(part, exp.Paren):
            waiting.append(part.this)
        else:
            yield part


def _connected(node: Any, scope: Scope) -> Term:
    return logic.connected(node.key, (read(part, scope) for part in operands(node, type(node))))


def _negated(term: Term, scope: Scope) -> Term:
    return logic.negated(term, orders_nan=scope.reading.semantics.orders_nan)


def _comparison(node: Any, scope: Scope) -> Term:
    other = node.expression
    word = other.name.lower() if isinstance(other, exp.Anonymous) else other.key
    if word in ("any", "all", "some"):
        return as_written(node, scope)
    left, right = read(node.this, scope), read(node.expression, scope)
    if isinstance(node, exp.EQ) and right == logic.TRUE and scope.reading.semantics.strict_booleans:
        return left
    if isinstance(node, exp.NullSafeNEQ):
        return _negated(logic.compared("same", left, right), scope)
    return logic.compared(_SIGNS.get(type(node), "same"), left, right)


def _is(node: exp.Is, scope: Scope) -> Term:
    if not isinstance(node.expression, exp.Null | exp.Boolean):
        return _call(node, scope)
    value = read(node.this, scope)
    if isinstance(node.expression, exp.Null):
        test = logic.is_null(value)
    else:
        test = logic.is_true(value if node.expression.this else _negated(value, scope))
    return _negated(test, scope) if node.args.get("negate") else test


def _between(node: exp.Between, scope: Scope) -> Term:
    if node.args.get("symmetric"):
        return as_written(node, scope)
    value, low, high = (read(node.args[key], scope) for key in ("this", "low", "high"))
    bounds = logic.compared("<=", low, value), logic.compared("<=", value, high)
    return logic.connected("and", bounds)


def _in(node: exp.In, scope: Scope) -> Term:
    if not node.expressions or isinstance(node.this, exp.Tuple):
        return as_written(node, scope)
    value = read(node.this, scope)
    options = (logic.compared("=", value, read(one, scope)) for one in node.expressions)
    return logic.connected("or", options)


def _case(node: Any, scope: Scope) -> Term:
    is_case = isinstance(node, exp.Case)
    subject = read(node.this, scope) if is_case and node.this else None
    arms = []
    for arm in node.args["ifs"] if is_case else [node]:
        test = read(arm.this, scope)
        test = logic.compared("=", subject, test) if subject else test
        arms.append((test, read(arm.args["true"], scope)))
    otherwise = node.args.get("default" if is_case else "false")
    return logic.case(arms, read(otherwise, scope) if otherwise else logic.NULL)


def _coalesce(node: exp.Coalesce, scope: Scope) -> Term:
    if node.args.get("is_null"):  # SQL Server's `isnull` cuts a value to the first one's type
        return as_written(node, scope)
    return logic.coalesced(read(value, scope) for value in (node.this, *node.expressions))


def _nullif(node: exp.Nullif, scope: Scope) -> Term:
    value, other = read(node.this, scope), read(node.expression, scope)
    return logic.case([(logic.compared("=", value, other), logic.NULL)], value)


def _commuting(node: Any, scope: Scope) -> Term:
    sides = read(node.this, scope), read(node.expression, scope)
    kinds = {side.type.kind for side in sides if side.type}
    is_quantity = node.key == "mul" or bool(kinds & _QUANTITIES)
    commutes = is_quantity or not scope.reading.semantics.plus_joins
    return Term(node.key, sides, unordered=commutes, type=logic.QUANTITY if is_quantity else None)


@lru_cache(maxsize=4096)
def _type_text(type_: exp.DataType, dialect: str | None) -> str:
    return type_.sql(dialect_named(dialect), comments=False).lower()


def _cast(node: exp.Cast, scope: Scope) -> Term:
    if any(node.args.get(key) for key in ("format", "action", "default")):
        return as_written(node, scope)
    value, adapter = read(node.this, scope), scope.reading.adapter
    text = _type_text(node.args["to"], scope.reading.dialect)
    is_own = OWN_TYPE.partition("(")[2] in text
    type_ = value.type if is_own else parse_type(text, adapter and adapter.name)
    if adapter and adapter.name == "duckdb" and type_ and type_.kind is Kind.TEXT and not is_own:
        text = "text"  # it takes a length, and ignores it
    is_done = value.op == "cast" and value.data == text
    return value if is_done else Term(node.key, (value,), text, type=type_)


def _literal(node: exp.Literal, scope: Scope) -> Term:
    if node.is_string and node.arg_key == "format":
        written = formats_written(scope.reading.sql, scope.reading.dialect).get(node.name)
        return Term("string", data=(node.name, written))
    if node.is_string:
        return Term("string", data=node.name)
    return Term("number", data=node.name.lower(), type=logic.NUMBER)


def _word(node: Any, scope: Scope) -> Term:
    """In `f(payload -> 'key')` and `name.upper()` the parser sees no column, and there is one."""
    name = scope.reading.name(node)
    may_be_column = isinstance(node, exp.Identifier) or scope.has(name)
    found = scope.column(name) if may_be_column and not is_built_in(name) else None
    is_key = node.arg_key == "this" and isinstance(node.parent, exp.PropertyEQ | exp.Kwarg)
    return Term("word", [found] if found and not is_key else [], node.name if is_key else name)


def _dot(node: exp.Dot, scope: Scope) -> Term:
    if isinstance(node.expression, exp.Identifier):
        return member(read(node.this, scope), node.expression.name)
    call = as_written(node, scope)
    return Term("foreign", (call,)) if isinstance(node.expression, exp.Func) else call


def _column(node: exp.Column, scope: Scope) -> Term:
    if not node.is_star:
        return reference(node, scope)
    source = scope.source(scope.reading.name(node.args.get("table")))
    columns = source.spelled_out() if source else members(reference(node, scope))
    return Term("star", (columns.whole, as_written(node.this, scope)))


def _comprehension(node: exp.Comprehension, scope: Scope) -> Term:
    """The parser takes its variable for a column."""
    return as_written(node, scope.without_faults())


def _any_column(node: Any, scope: Scope) -> Term:
    return Term("by text", (as_written(node, scope), scope.columns.whole))


def _alias(node: exp.Alias, scope: Scope) -> Term:
    if scope.reading.semantics.aliases == "first":
        raise Unresolved("it defines an alias inside an expression")
    return Term("named", (read(node.this, scope),), node.alias)


_READERS: dict[type, Callable[[Any, Scope], Term]] = {
    exp.Column: _column,
    exp.Literal: _literal,
    exp.Null: lambda node, scope: logic.NULL,
    exp.Boolean: lambda node, scope: logic.TRUE if node.this else logic.FALSE,
    exp.Paren: lambda node, scope: read(node.this, scope),
    exp.Not: lambda node, scope: _negated(read(node.this, scope), scope),
    exp.DataType: lambda node, scope: Term("type", data=_type_text(node, scope.reading.dialect)),
    **dict.fromkeys((exp.And, exp.Or), _connected),
    **dict.fromkeys((*_SIGNS, exp.NullSafeEQ, exp.NullSafeNEQ), _comparison),
    **dict.fromkeys((exp.Case, exp.If), _case),
    **dict.fromkeys((exp.Add, exp.Mul), _commuting),
    **dict.fromkeys((exp.Cast, exp.TryCast), _cast),
    **dict.fromkeys((exp.Identifier, exp.Var), _word),
    **dict.fromkeys((exp.Star, exp.PositionalColumn, exp.Parameter), _any_column),
    exp.Is: _is,
    exp.Between: _between,
    exp.In: _in,
    exp.Coalesce: _coalesce,
    exp.Nullif: _nullif,
    exp.Exists: _exists,
    exp.Window: _window,
    exp.Ordered: _ordered,
    exp.Dot: _dot,
    exp.Comprehension: _comprehension,
    exp.Alias: _alias,
}
