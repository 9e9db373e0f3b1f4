"""What an edit did to a model's query. Only a change to its final select list is understood."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from dbt_contracts_gen.model.graph import Node
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.sql.answers import QueryEdit, Unresolved
from dbt_contracts_gen.sql.render import Renderer
from dbt_contracts_gen.sql.trace import parse_query

# An item with one of these may add or merge rows, or stand for any number of columns.
_SHAPES_THE_RESULT = (
    exp.AggFunc,
    exp.UDTF,
    exp.GenerateSeries,
    exp.Anonymous,
    exp.Star,
    exp.Columns,
)
_BY_ALL_ITEMS = ("distinct", "group", "kind")


def compare_models(base: Renderer, old: Node, head: Renderer, new: Node) -> QueryEdit:
    """Each side is rendered with its own macros and variables."""
    is_edited = old.code != new.code
    new = replace(new, address=old.address)  # so that `this` reads the same in both
    if not (old.is_sql and new.is_sql):
        return QueryEdit(doubt="it is a Python model")
    try:
        before, after = base.variants(old), head.variants(new)
        is_unread = is_edited and not head.renders_every_branch(new)
        upstream = _renamed_upstream(base, old, head, new)
        edits = [
            compare_queries(was, now, head.dialect, upstream)
            for was, now in zip(before, after, strict=False)
        ]
    except Unresolved as error:
        return QueryEdit(doubt=f"the query cannot be read: {error}", is_unread=is_edited)
    edit = next((edit for edit in edits if edit.doubt), edits[0])
    # A value that only the run knows renders as one word, whichever value it is.
    if base.jinja_of(old) != head.jinja_of(new) or len(before) != len(after):
        doubt = "its Jinja or its config() is different"
    elif is_unread:
        doubt = "a branch of its Jinja cannot be rendered without dbt"
    elif any(other != edit for other in edits):
        doubt, is_unread = "the edit is not the same in every branch of its Jinja", True
    else:
        return edit
    return replace(edit, doubt=edit.doubt or doubt, is_unread=is_unread)


def _renamed_upstream(base: Renderer, old: Node, head: Renderer, new: Node) -> Mapping[str, str]:
    """Only with one parent is it certain whose column a name means."""
    if len(new.parents) != 1 or old.parents != new.parents:
        return {}
    was, now = base.graph.nodes[old.parents[0]], head.graph.nodes[new.parents[0]]
    edit = compare_models(base, was, head, now) if was.code and now.code else QueryEdit()
    return {} if edit.doubt else edit.renamed


def compare_queries(
    before: str, after: str, dialect: str | None, upstream: Mapping[str, str]
) -> QueryEdit:
    """`upstream` holds the columns, old to new, that the one parent has renamed."""
    old, new = (
        normalize_identifiers(parse_query(text, dialect), dialect) for text in (before, after)
    )
    passed_on = _follow(upstream, old, new)
    was, now = _final_select(old), _final_select(new)
    if not (was and now) or _without_items(old, was) != _without_items(new, now):
        return QueryEdit() if _form(old) == _form(new) else _unproved(old, new)
    edit = _compare_items(was, now)
    if edit is None:
        return _unproved(old, new)
    listed = {item.output_name.lower() for item in was.expressions}
    starred = {name: passed_on[name] for name in passed_on.keys() - listed if _passes_all(old)}
    return replace(edit, renamed=starred | dict(edit.renamed))


def _follow(upstream: Mapping[str, str], old: Any, new: Any) -> dict[str, str]:
    """Have the new query name its parent's columns as the old one did."""
    ctes = {cte.alias for cte in new.find_all(exp.CTE)}
    tables = [table for table in new.find_all(exp.Table) if table.db or table.name not in ctes]
    final = _final_select(new)
    given = {a.alias.lower() for a in new.find_all(exp.Alias) if a.parent is not final}
    given |= {c.name.lower() for alias in new.find_all(exp.TableAlias) for c in alias.columns}
    spelled = {identifier.name.lower(): identifier for identifier in old.find_all(exp.Identifier)}
    followed = {
        was: now
        for was, now in upstream.items()
        if len(tables) == 1 and now not in spelled and given.isdisjoint((was, now))
    }
    back = {now: was for was, now in followed.items()}
    for column in list(new.find_all(exp.Column)):
        if (name := back.get(column.name.lower())) in spelled:
            if column.parent is final and column.arg_key == "expressions":
                column = column.replace(exp.alias_(column.copy(), column.this.copy())).this
            column.set("this", spelled[name].copy())
    return followed


def _final_select(query: Any) -> exp.Select | None:
    """The select that names the columns, behind any closing `select * from final`."""
    ctes = {cte.alias: cte for cte in getattr(query, "ctes", ()) if not cte.alias_column_names}
    uses = Counter(table.name for table in query.find_all(exp.Table) if not table.db)
    select = query
    while isinstance(select, exp.Select) and _only_passes_on(select):
        name = select.args["from_"].this.name
        if name not in ctes or uses[name] != 1:
            break
        select = ctes.pop(name).this
    return select if isinstance(select, exp.Select) else None


def _only_passes_on(select: exp.Select) -> bool:
    clauses = {key for key, value in select.args.items() if value} - {"with_"}
    if clauses != {"expressions", "from_"} or list(map(_form, select.expressions)) != ["*"]:
        return False
    table = select.args["from_"].this
    is_plain = {key for key, value in table.args.items() if value} == {"this"}
    return isinstance(table, exp.Table) and is_plain


def _passes_all(query: Any) -> bool:
    selects = query.find_all(exp.Select)
    return all(list(map(_form, select.expressions)) == ["*"] for select in selects)


def _without_items(query: Any, select: exp.Select) -> str:
    items = select.expressions
    select.set("expressions", [])
    rest = _form(query)
    select.set("expressions", items)
    return rest


def _compare_items(old: exp.Select, new: exp.Select) -> QueryEdit | None:
    """None when the difference may reach beyond the items themselves."""
    before, after = ([(_name(i), _form(i.unalias())) for i in s.expressions] for s in (old, new))
    was, now = dict(before), dict(after)
    if before == after:
        return QueryEdit()
    if len(was) < len(before) or len(now) < len(after):
        return None
    if list(was.values()) == list(now.values()):
        renamed = {one: other for one, other in zip(was, now, strict=True) if one != other}
    else:
        renamed = {}
        for name in (name for name in was if name not in now):
            heirs = [n for n in now if now[n] == was[name] and n not in (*was, *renamed.values())]
            renamed |= {name: heirs[0]} if len(heirs) == 1 else {}
        kept = {now[name] for name in now if was.get(name) == now[name] or name in renamed.values()}
        if _items_decide_rows(old, kept) or _items_decide_rows(new, kept):
            return None
    touched = {name for name in (*was, *now) if was.get(name) != now.get(name)}
    if any(touched.intersection(_aliases_in_use(select)) for select in (old, new)):
        return None
    moved = {*renamed, *renamed.values()}
    recomputed = (touched & was.keys() & now.keys()) - moved
    return QueryEdit(renamed, frozenset(recomputed), frozenset(now.keys() - was.keys() - moved))


def _items_decide_rows(select: exp.Select, kept: set[str]) -> bool:
    order = select.args.get("order")
    by_position = order and any(not key.find(exp.Column) for key in order.expressions)
    edited = (item for item in select.expressions if _form(item.unalias()) not in kept)
    return bool(
        by_position
        or any(select.args.get(key) for key in _BY_ALL_ITEMS)
        or any(item.find(*_SHAPES_THE_RESULT) for item in edited)
    )


def _aliases_in_use(select: exp.Select) -> Iterator[str]:
    """Most warehouses let a clause, or a later item, name an item by its alias."""
    clauses = [
        child for child in select.iter_expressions() if child.arg_key not in ("with_", "from_")
    ]
    for item in select.expressions:
        name, value = _name(item), item.unalias()
        if isinstance(value, exp.Column) and value.name.lower() == name:
            continue
        others = (clause for clause in clauses if clause is not item)
        columns = (column for clause in others for column in clause.find_all(exp.Column))
        if any(not column.table and column.name.lower() == name for column in columns):
            yield name


def _unproved(old: Any, new: Any) -> QueryEdit:
    """A reading by names, which says what the two versions cannot be expected to agree on."""
    before, after = _values_by_name(old), _values_by_name(new)
    changed = {name for name in before.keys() & after.keys() if before[name] != after[name]}
    items = [item for select in new.find_all(exp.Select) for item in select.expressions]
    while reached := {_name(i) for i in items if changed.intersection(_columns(i))} - changed:
        changed |= reached
    was, now = _skeleton(old), _skeleton(new)
    changes_rows = _form(was) != _form(now) or bool(changed.intersection(_columns(now)))
    if changes_rows:
        return QueryEdit(changes_rows=True, doubt="the new query may return other rows")
    doubt = "the SQL changes more than the names of its final columns"
    return QueryEdit(recomputed=frozenset(changed), doubt=doubt)


def _values_by_name(query: Any) -> dict[str, set[str]]:
    values: dict[str, set[str]] = {}
    for item in (item for select in query.find_all(exp.Select) for item in select.expressions):
        values.setdefault(_name(item), set()).add(_form(item.unalias()))
    return values


def _skeleton(query: Any) -> Any:
    """The query without its select lists, unless they are made distinct."""
    query = query.copy()
    for select in list(query.find_all(exp.Select)):
        count = len(select.expressions) if select.args.get("distinct") else 0
        select.set("expressions", [exp.Literal.number(count)])
    return query


def _columns(node: Any) -> Iterator[str]:
    return (column.name.lower() for column in node.find_all(exp.Column))


def _name(item: Any) -> str:
    is_named = isinstance(item, exp.Alias | exp.Column) and not item.is_star
    return str(item.output_name.lower()) if is_named else _form(item)


def _form(node: Any) -> str:
    """The tree itself, since printing it as SQL would drop what the default dialect lacks."""
    if isinstance(node, list):
        return f"[{', '.join(map(_form, node))}]"
    if not isinstance(node, exp.Expression):
        return repr(node)
    if isinstance(node, exp.Star) and not any(node.args.values()):
        return "*"
    given = (f"{k}={_form(v)}" for k, v in sorted(node.args.items()) if v is not None and v != [])
    return f"{node.key}({', '.join(given)})"
