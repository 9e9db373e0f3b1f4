"""`pivot` and `unpivot`. Warehouses name their columns differently, so the result is left open."""

from functools import partial
from typing import Any

from sqlglot import exp

from dbt_contracts_gen.sql.normal_form.columns import Column, Columns, Rest
from dbt_contracts_gen.sql.normal_form.expressions import as_written
from dbt_contracts_gen.sql.normal_form.joins import Joined
from dbt_contracts_gen.sql.normal_form.rows import Form, closed_form
from dbt_contracts_gen.sql.normal_form.scope import Scope
from dbt_contracts_gen.sql.normal_form.terms import Term, set_of

_NOT_ITS_WORK = ("this", "alias", "columns", "with_")


def pivoted(node: exp.Pivot, source: Joined, around: Scope) -> Form:
    reading = around.reading
    # The names that it gives look like columns to the parser, so a missing one is no fault.
    work = as_written(node, source.scope(around).without_faults(), *_NOT_ITS_WORK)
    note = partial(reading.note, "grouping", "pivot", node, work)
    parts = (part for part in node.iter_expressions() if part.arg_key not in _NOT_ITS_WORK)
    used = {reading.name(column) for part in parts for column in part.find_all(exp.Column)}
    kept = source.columns.without(used)
    if node.args.get("this") or node.find(exp.Star, exp.Columns, exp.PivotAny):
        kept, work = Columns(), Term("pivot", (work, source.columns.whole))
    if node.args.get("unpivot"):
        table = Term("unpivot", (source.rows.term, work), closed=2)
        # One of its columns holds the names of those that it turns into rows.
        fields = node.args.get("fields") or ()
        listed = [one for field in fields for one in field.expressions] or node.expressions
        names = [column.name for one in listed for column in one.find_all(exp.Column)]
        labels = {reading.name(field.this) for field in fields}
        new = [
            Column(name, Term("unpivoted", data=(name, names * (name in labels))))
            for name in _given_names(node, around)
            if not kept.has(name)
        ]
        if new and kept.entries:
            note(*(column.value for column in new))
            return closed_form(table, Columns([*kept.entries, *new]))
        work = Term("named", (work,), names)
    else:  # it groups by every column that it does not use
        keys = set_of(kept.values) if kept.entries else work
        table = Term("pivot", (source.rows.term, keys), closed=2)
    note(work)
    rest = Rest(lambda name: Term("pivoted", (work,), name))
    return closed_form(table, Columns([*kept.entries, rest]))


def _given_names(node: Any, scope: Scope) -> list[str]:
    named = [*(field.this for field in node.args.get("fields") or ()), *node.expressions]
    flat = (one for name in named for one in (name.expressions or [name]))
    return [scope.reading.name(name) for name in flat]
