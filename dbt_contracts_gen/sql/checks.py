"""Whether a quality check's query can run, and gives one number."""

import logging
import re
from functools import lru_cache
from typing import Any

import sqlglot
from sqlglot import exp

from dbt_contracts_gen.sql.answers import CheckFault

_A_COUNT = "write a query that returns one number, such as `select count(*) from {model} where ...`"
_ONE_VALUE = "select one number, and put any other in a check of its own"
# Words that warehouses know by themselves, and that sqlglot may take for columns.
_BUILT_IN = re.compile(
    r"_\w*|current_\w+|local\w+|sys\w+|\w*user|row(id|num)|ctid|[cx]m(in|ax)|level|now|.*[$].*"
    r"|(year|quarter|month|week|day|hour|minute|\w*second)s?|epoch|do[wy]"
)


@lru_cache(maxsize=1024)
def fault_in_check(
    query: str, dialects: tuple[str, ...], table: str, columns: frozenset[str], *, is_zero: bool
) -> CheckFault | None:
    """`columns` are all those of `table` in lower case, or none if it may have others.

    `is_zero` says that the check passes on 0. Other known tables start with `__` too.
    """
    tree = _parsed(query, dialects)
    if tree is None:
        starts_well = re.match(r"\s*(select|with|from|\()", query, re.IGNORECASE)
        return CheckFault("its SQL could not be parsed", _A_COUNT, is_certain=not starts_well)
    tree = tree.unnest() if isinstance(tree, exp.Subquery) else tree
    if not isinstance(tree, exp.Query):
        # Arithmetic on subqueries runs too.
        loose = (one for one in tree.find_all(exp.Column, exp.Star) if not one.parent_select)
        if not isinstance(tree, exp.Condition) or any(loose) or not tree.find(exp.Select):
            return CheckFault("it is not a query", _A_COUNT)
    elif len(tree.selects) != 1 or (tree.is_star and _reads_only(tree, table) and len(columns) > 1):
        return CheckFault("it does not return one column", _ONE_VALUE)
    return _misuse(tree) or _unknown(tree, table, columns) or _gives_rows(tree, is_zero=is_zero)


def _parsed(query: str, dialects: tuple[str, ...]) -> Any:
    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    for dialect in dialects:
        try:
            return sqlglot.parse_one(query, dialect=dialect)
        except Exception:  # on odd input sqlglot raises more than its own errors
            continue
    return None


def _reads_only(select: Any, table: str) -> bool:
    source = select.args.get("from_")
    is_alone = source and not select.args.get("joins") and not select.args.get("laterals")
    return bool(is_alone) and isinstance(source.this, exp.Table) and source.this.name == table


def _misuse(tree: Any) -> CheckFault | None:
    for call in tree.find_all(exp.Avg, exp.Sum, exp.Min, exp.Max, exp.Count):
        if isinstance(call.this, exp.Star) and not isinstance(call, exp.Count):
            return CheckFault(f"`{call.sql()}` names no column", "name one")
        if isinstance(call.find_ancestor(exp.Where, exp.Select), exp.Where):
            return CheckFault(f"`{call.sql()}` stands in a condition on one row", _A_COUNT)
    if tree.find(exp.Column, exp.Star) and not tree.find(exp.From):
        return CheckFault("it reads no table", "add `from {model}`")
    return None


def _unknown(tree: Any, table: str, columns: frozenset[str]) -> CheckFault | None:
    aliases = {one.alias.lower() for one in tree.find_all(exp.Alias, exp.CTE, exp.Table)}
    for one in tree.find_all(exp.Table):
        name = one.name.lower()
        is_bare = isinstance(one.this, exp.Identifier) and not one.db
        if is_bare and name not in {*aliases, "dual"} - {one.alias.lower()} and name[:2] != "__":
            fix = "write {model} for this table, or give the other's schema"
            return CheckFault(f"the project has no {one.name}", fix, False, is_about_project=True)
    for column in tree.find_all(exp.Column) if columns else ():
        select, name = column.parent_select, column.name.lower()
        # Only a select with none around it cannot mean the column of an outer one.
        if not select or select.parent_select or not _reads_only(select, table) or column.is_star:
            continue
        source = select.args["from_"].this
        if column.table.lower() not in ("", source.alias.lower()) or source.alias_column_names:
            continue
        if name in columns or name in aliases or name == table or _BUILT_IN.fullmatch(name):
            continue
        # In a function that sqlglot does not know, a bare word may be a unit or a variable.
        is_certain = not column.find_ancestor(exp.Anonymous, exp.Lambda, exp.Comprehension)
        if is_certain and not source.args.get("pivots"):
            return CheckFault(f"the table has no column `{column.name}`", "correct the name")
    return None


def _gives_rows(tree: Any, *, is_zero: bool) -> CheckFault | None:
    """A dbt test selects the bad rows. As a check that gives no number when all is well."""
    if not (is_zero and isinstance(tree, exp.Select)) or tree.args.get("limit"):
        return None
    is_filtered = tree.args.get("where") and isinstance(
        tree.selects[0].unalias(), exp.Column | exp.Star | exp.Literal
    )
    if is_filtered or (tree.args.get("group") and tree.args.get("having")):
        fix = "count the rows: `select count(*) from (...) as failed`"
        return CheckFault("it returns rows, and not their number", fix, is_certain=False)
    return None
