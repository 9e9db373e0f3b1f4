"""Whether a column has another formula, where the rows differ too and so every value may."""

from functools import cache

from dbt_contracts_gen.sql.normal_form.terms import Term

_HANDS_ON = dict.fromkeys(
    ("field", "present", "aggregate", "window", "kept", "nth star", "side"), 0
)
_HANDS_ON["over"] = 1
# These differ with the tables that are read, or with the rows of a seed, under any formula.
_FOLLOW_THE_ROWS = frozenset(
    {"either", "first of", "column or alias", "cells", "values", "subquery", "exists", "if"}
    | {"pattern", "pivoted", "somewhere", "ordered", "foreign", "volatile", "position", "widened"}
)


def is_recomputed(before: Term, after: Term) -> bool:
    @cache
    def differ(old: Term, new: Term) -> bool:
        old, new = _inner(old), _inner(new)
        if old.formula == new.formula or not _FOLLOW_THE_ROWS.isdisjoint((old.op, new.op)):
            return False
        if old.op == new.op == "column":
            return _name(old) != _name(new)
        if "branches" in (old.op, new.op) and (old.op, len(old.args)) != (new.op, len(new.args)):
            return False
        if (old.op, old.data, len(old.args)) != (new.op, new.data, len(new.args)):
            return True
        if old.unordered or old.op == "branches":
            return any(all(differ(was, now) for was in old.args) for now in new.args)
        return any(map(differ, old.args, new.args))

    return differ(before, after)


def _inner(term: Term) -> Term:
    while term.op in _HANDS_ON:
        term = term.args[_HANDS_ON[term.op]]
    return term


def _name(column: Term) -> object:
    return column.data[-1] if isinstance(column.data, tuple) else column.data
