"""The items of a select list, as columns."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sqlglot import exp

from dbt_contracts_gen.model.graph import words
from dbt_contracts_gen.sql.answers import Unresolved
from dbt_contracts_gen.sql.normal_form.columns import Column, Columns, Entry, Rest
from dbt_contracts_gen.sql.normal_form.expressions import as_written, read
from dbt_contracts_gen.sql.normal_form.references import members, reference
from dbt_contracts_gen.sql.normal_form.scope import Scope, table_column
from dbt_contracts_gen.sql.normal_form.terms import SPREAD, Term, in_this_row, parts_of


def select_list(select: exp.Select, scope: Scope) -> Columns:
    if scope.reading.semantics.aliases == "first":
        _refuse_later_aliases(select)
    entries: list[Entry] = []
    for item in select.expressions:
        found = list(_entries(item, scope))
        label = found[0].name if len(found) == 1 and isinstance(found[0], Column) else "*"
        scope.reading.note("column", label, item, *(entry.value for entry in found))
        entries += found
    entries = [_beside_a_star(entry, entries, scope) for entry in entries]
    return _numbered(entries) if scope.reading.semantics.numbers_namesakes else Columns(entries)


def _numbered(entries: list[Entry]) -> Columns:
    """The first column of a name keeps it, so the order of two stars counts."""
    stars, seen = [entry for entry in entries if isinstance(entry, Rest)], Counter[str]()

    def numbered(entry: Entry) -> Entry:
        if isinstance(entry, Rest):
            return _as_star(entry, stars.index(entry)) if len(stars) > 1 else entry
        copy = seen[entry.name] if entry.name and not (stars or entry.is_pattern) else 0
        seen[entry.name] += 1
        return entry._replace(name=f"{entry.name}_{copy}") if copy else entry

    return Columns(map(numbered, entries))


def _as_star(rest: Rest, number: int) -> Rest:
    def find(name: str) -> Term:
        value = rest.find(name)
        return value if name in (*rest.declared, "*") else Term("nth star", (value,), number)

    return rest._replace(find=find)


def _beside_a_star(entry: Entry, entries: list[Entry], scope: Scope) -> Entry:
    """`select *, lower(a) as a` has two columns of that name."""
    if isinstance(entry, Column):
        return entry
    added = [e for e in entries if isinstance(e, Column) and e.name not in entry.hidden]
    scope.reading.has_unplaced_names |= bool(added)
    known = scope.reading.hindsight.columns
    twice = (
        column.name
        for column in added
        for own in [entry.find(column.name)]
        if own in parts_of([column.value], in_this_row) or table_column(own) in known
    )
    return entry._replace(declared=tuple(dict.fromkeys((*entry.declared, *twice))))


def _entries(item: Any, scope: Scope) -> Iterator[Entry]:
    reading = scope.reading
    if isinstance(item, exp.Star):
        yield from _star(item, scope.columns, scope).entries
    elif isinstance(item, exp.Column) and item.is_star:
        source = scope.source(reading.name(item.args.get("table")))
        columns = source.spelled_out() if source else members(reference(item, scope))
        yield from _star(item.this, columns, scope).entries
    elif isinstance(item, exp.Dot) and item.is_star:
        yield from _star(item.expression, members(read(item.this, scope)), scope).entries
    elif isinstance(item, exp.Aliases) or item.find(exp.Columns) or _is_many(item):
        yield _any_columns(Term("items", (as_written(item, scope),)))
    elif isinstance(item, exp.Alias):
        name, value = reading.name(item.args["alias"]), read(item.this, scope)
        own = (c for c in item.this.find_all(exp.Column) if not c.table and reading.name(c) == name)
        if name not in scope.aliases and any(c.parent_select is item.parent for c in own):
            scope.shadowed.add(name)
        earlier = scope.aliases.get(name)
        scope.aliases[name] = Term("first of", (earlier, value)) if earlier else value
        yield Column(name, value)
    else:
        value, inner = read(item, scope), item.unnest() if isinstance(item, exp.Paren) else item
        last = inner.expression if isinstance(inner, exp.Dot) else inner
        if isinstance(last, exp.Column | exp.Identifier):
            yield Column(reading.name(last), value)
        elif value.marks & SPREAD:  # unnesting a struct gives a column for each field
            yield _any_columns(value)
        else:
            yield Column("", value, _words_of(item, scope))


def _is_many(item: Any) -> bool:
    """DuckDB's `* like 'a%'`, and its `unnest` of a struct, which ignores an alias."""
    inner = item.unalias()
    if isinstance(inner, exp.Explode):
        return isinstance(inner.this, exp.Struct) or bool(inner.expressions)
    inner = inner.this if isinstance(inner, exp.Not) else inner
    return isinstance(inner, exp.Binary) and isinstance(inner.this, exp.Star)


def _words_of(item: Any, scope: Scope) -> frozenset[str]:
    """Postgres names a column after its function, or after the column inside a cast."""
    is_plain = isinstance(item, exp.Literal | exp.Null | exp.Boolean | exp.Binary)
    if is_plain or not scope.reading.semantics.names_by_function:
        return frozenset()
    return words(item.sql(scope.reading.dialect))


def _any_columns(value: Term) -> Rest:
    return Rest(lambda name: Term("one of", (value,), name))


def _star(star: exp.Star, columns: Columns, scope: Scope) -> Columns:
    reading = scope.reading
    left_out = star.args.get("except_") or ()
    if star.args.get("ilike") or any(column.args.get("table") for column in left_out):
        return Columns([_any_columns(Term("items", (as_written(star, scope), columns.whole)))])
    replaced = {reading.name(a.args["alias"]): a for a in star.args.get("replace") or ()}
    renamed = {reading.name(a.this): a for a in star.args.get("rename") or ()}
    for name in (*map(reading.name, left_out), *replaced, *renamed):
        if (found := columns.find(name)) is None:
            reading.missing(name, star)
        elif column := table_column(found):
            reading.columns_named.add(column)
    changed = {name: Column(name, read(a.this, scope)) for name, a in replaced.items()}
    for name, alias in renamed.items():
        value = changed[name].value if name in changed else columns.find(name)
        changed[name] = Column(reading.name(alias.args["alias"]), value or Term("missing"))
    columns = columns.without(map(reading.name, left_out))
    entries = [changed.get(e.name, e) if isinstance(e, Column) else e for e in columns.entries]
    unlisted = [name for name in changed if name not in columns.by_name]
    if not unlisted:
        return Columns(entries)
    # They stay wherever the table has them, which no list of columns can be equal to.
    kept = Columns(entries).without(unlisted).entries
    marked = (e._replace(hidden=e.hidden | {" moved"}) if isinstance(e, Rest) else e for e in kept)
    return Columns([*marked, *(changed[name] for name in unlisted)])


def _refuse_later_aliases(select: exp.Select) -> None:
    """ClickHouse lets an item use the alias of one that comes after it."""
    used: set[str] = set()
    for item in select.expressions:
        if isinstance(item, exp.Alias) and item.alias in used:
            raise Unresolved(f"it uses the name {item.alias} before the item that defines it")
        used.update(column.name for column in item.find_all(exp.Column) if not column.table)
