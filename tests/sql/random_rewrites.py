"""Edits to a random query. None says whether it is right: running both queries does."""

import copy

from tests.sql.random_queries import (
    AGGREGATES,
    JOINS,
    NAMES,
    OPPOSITE,
    TURNED,
    Select,
    Union,
    all_queries,
    column,
    columns_in,
    expressions_in,
    own_expressions,
    passing,
    queries_in,
)


def rewritten(query, maker):
    query = copy.deepcopy(query)
    for _ in range(maker.pick((1, 1, 2, 3))):
        for _attempt in range(30):
            part = maker.pick(all_queries(query))
            edits = OF_A_UNION if isinstance(part, Union) else OF_A_SELECT
            if maker.pick(edits)(part, maker):
                break
    return query


def respell(select, maker):
    values = [part for value in own_expressions(select) for part in expressions_in(value)]
    value = maker.pick(values or [["null"]])
    options = list(spellings(value, select, maker))
    if options:
        value[:] = copy.deepcopy(maker.pick(options))
    return bool(options)


def spellings(value, select, maker):
    kind, *p = value
    if kind == "column":
        yield from (maker.column(select.aliases), column(maker.pick(select.aliases), p[1]))
        yield from [["bare column", p[1]]] * 2
    elif kind == "number":
        yield ["number", p[0] + 1]
    elif kind == "math":
        yield from (["math", p[0], p[2], p[1]], ["bare math", *p])
    elif kind == "compare" and p[0] in TURNED:
        yield from [
            ["compare", TURNED[p[0]], p[2], p[1]],
            ["not", ["compare", OPPOSITE[p[0]], *p[1:]]],
        ] * 2
        yield from (["compare", p[0], p[2], p[1]], ["compare", maker.pick(list(TURNED)), *p[1:]])
        yield ["compare", maker.pick(("is distinct from", "is not distinct from")), *p[1:]]
    elif kind == "call":
        yield from (["call", p[0], p[2], p[1]], ["case", ["is null", p[1]], p[2], p[1]])
        yield ["case", ["is not null", p[1]], p[1], p[2]]
    elif kind == "case":
        yield from (["if", *p], ["case", ["not", p[0]], p[2], p[1]], ["case", p[0], p[1], ["null"]])
    elif kind == "aggregate":
        yield from (["aggregate", maker.pick(AGGREGATES), p[1]], ["count all"])
        if p[1][0] == "case":
            yield from [["filtered", p[0], p[1][2], p[1][1]]] * 4
    elif kind == "count all":
        yield from (
            ["aggregate", "count", ["number", 1]],
            ["aggregate", "count", maker.column(select.aliases)],
        )
    elif kind == "is not null":
        yield from (["not", ["is null", *p]], ["compare", "<>", *p, ["null"]])
    elif kind == "between":
        yield [
            "and",
            ["compare", ">=", *p[:2]],
            ["compare", maker.pick(("<=", "<=", "<")), p[0], p[2]],
        ]
    elif kind == "in":
        yield from (
            ["in", p[0], p[2], p[1]],
            ["or", ["compare", "=", *p[:2]], ["compare", "=", p[0], p[2]]],
        )
    elif kind in ("and", "or"):
        other = "or" if kind == "and" else "and"
        yield from ([kind, p[1], p[0]], [other, *p], p[0])
        yield ["not", [maker.pick((other, other, kind)), ["not", p[0]], ["not", p[1]]]]
    elif kind == "not" and p[0][0] in ("and", "or"):
        yield [maker.pick(("and", "or")), ["not", p[0][1]], ["not", p[0][2]]]
    elif kind == "in query":
        query = copy.deepcopy(p[1])
        query.where.append(["compare", "=", query.items["a"], p[0]])
        yield from [["exists", query]] * 3
    elif kind == "window" and p[0] != "row_number":
        yield from (["window", *p[:2], ["list"], p[3]], ["window", *p[:2], p[3], p[2]])


def sources_of(select):
    """Each alias, with the object that holds its source."""
    return [(select.alias, select), *((join.alias, join) for join in select.joins)]


def inside(value, alias, inner):
    """An expression over a subquery's columns, as the subquery itself would spell it."""
    value = copy.deepcopy(value)
    if queries_in(value) or any(part[1] != alias for part in columns_in(value)):
        return None
    for part in {id(part): part for part in columns_in(value)}.values():  # one may stand twice
        part[:] = copy.deepcopy((inner.items or passing(inner.alias)).get(part[2], ["null"]))
    return value


def inner_selects(holder, maker):
    if isinstance(holder.source, str):
        holder.source = Select(holder.source, maker.alias())
    source = holder.source
    return source.branches if isinstance(source, Union) else [source]


def push_filter_down(select, maker):
    tests = maker.pick([select.where, select.where, *(join.on for join in select.joins)])
    alias, holder = maker.pick(sources_of(select))
    if not isinstance(tests, list) or not tests:
        return False
    inner = inner_selects(holder, maker)
    moved = [inside(tests[-1], alias, part) for part in inner]
    if not all(moved):
        return False
    tests.pop()
    for part, test in zip(inner, moved, strict=True):
        kinds = {piece[0] for piece in expressions_in(test)}
        is_late = kinds & {"aggregate", "count all"} or (part.group and maker.often(0.5))
        (part.qualify if "window" in kinds else part.having if is_late else part.where).append(test)
    return True


def push_value_down(select, maker):
    alias, holder = maker.pick(sources_of(select))
    values = [part for value in own_expressions(select) for part in expressions_in(value)]
    value = maker.pick(
        [v for v in values if v[0] in ("math", "call", "case", "number", "window")] or [None]
    )
    inner = inner_selects(holder, maker) if value else []
    moved = [inside(value, alias, part) for part in inner]
    if not (moved and all(moved)) or any("d" in (part.items or ()) for part in inner):
        return False
    for part, item in zip(inner, moved, strict=True):
        part.items = (part.items or passing(part.alias)) | {"d": item}
    value[:] = column(alias, "d")
    return True


def add_unused_column(select, maker):
    _, holder = maker.pick(sources_of(select))
    for part in inner_selects(holder, maker):
        added = maker.pick(
            (maker.value(part.aliases), maker.window(part.aliases), ["unnest"], ["count all"])
        )
        part.items = (part.items or passing(part.alias)) | {"e": added}
    return True


def move_between_clauses(select, maker):
    clauses = [select.where, *(join.on for join in select.joins if isinstance(join.on, list))]
    clauses += [select.having] * bool(select.group) + [select.qualify] * bool(select.qualify)
    source, target = maker.pick(clauses), maker.pick(clauses)
    if source and source is not target:
        target.append(source.pop())
        return True
    return False


def change_join(select, maker):
    if not select.joins:
        return False
    first, join, roll = select.joins[0], maker.pick(select.joins), maker.chance.random()
    if roll < 0.3:
        join.kind = maker.pick(JOINS)
    elif roll < 0.55:
        select.items = select.items or passing(select.alias)
        select.source, first.source = first.source, select.source
        select.alias, first.alias = first.alias, select.alias
        turned = {"left join": "right join", "right join": "left join"}
        first.kind = turned.get(first.kind, first.kind) if maker.often(0.8) else first.kind
    elif roll < 0.75:
        select.joins.reverse()
    elif roll < 0.85:
        first.on = maker.pick(NAMES)
    else:
        select.joins.remove(join)
    return True


def change_clause(select, maker):
    roll = maker.chance.random()
    if roll < 0.2:
        select.distinct = not select.distinct
    elif roll < 0.4 and select.distinct and select.items and select.group is None:
        select.distinct, select.group = False, copy.deepcopy(list(select.items.values()))
    elif roll < 0.6 and select.group:
        select.group_style = maker.pick(("plain", "position", "all", "rollup"))
    elif roll < 0.7 and select.group:
        select.group.append(maker.column(select.aliases))
    elif roll < 0.8 and select.where:
        select.where.pop()
    elif roll < 0.9 and select.items:
        select.items = dict(maker.chance.sample(list(select.items.items()), len(select.items)))
    elif select.items is None:
        select.items = passing(select.alias)
    else:
        return False
    return True


def move_to_another_file(query, maker):
    query.written_as = maker.pick(("subquery", "cte", "model"))
    return True


def wrap_source(select, maker):
    _, holder = maker.pick(sources_of(select))
    holder.source = Select(holder.source, maker.alias(), written_as=maker.pick(("cte", "model")))
    return True


def change_union(union, maker):
    if maker.often(0.7):
        union.branches.reverse()
    else:
        union.kind = maker.pick(("union all", "union"))
    return True


OF_A_UNION = (change_union, change_union, move_to_another_file)
OF_A_SELECT = (
    *[respell] * 4,
    *[push_filter_down, push_value_down, change_join, change_clause] * 2,
    add_unused_column,
    move_between_clauses,
    move_to_another_file,
    wrap_source,
)
