"""The tables that a query names, and the query in another dialect."""

from functools import lru_cache

import sqlglot
from sqlglot import exp

from dbt_contracts_gen.sql.answers import Mention


@lru_cache(maxsize=1024)
def tables_in(sql: str, dialects: tuple[str, ...]) -> list[Mention] | None:
    for dialect in dialects:
        try:
            tree = sqlglot.parse_one(sql, dialect=dialect)
        except (sqlglot.errors.SqlglotError, RecursionError):
            continue
        local = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
        return [
            (t.name, t.parts[0].meta["start"], t.this.meta["end"] + 1, bool(t.alias))
            for t in tree.find_all(exp.Table)
            if isinstance(t.this, exp.Identifier)
            and all("start" in part.meta for part in t.parts)
            and (t.db or t.name.lower() not in local or _is_inside_namesake(t))
        ]
    return None


def _is_inside_namesake(table: exp.Table) -> bool:
    """In `with orders as (select * from orders)`, the inner name is the real table."""
    if (cte := table.find_ancestor(exp.CTE)) is None:
        return False
    recursive = cte.parent is not None and cte.parent.args.get("recursive")
    return cte.alias.lower() == table.name.lower() and not recursive


@lru_cache(maxsize=1024)
def transpile(sql: str, theirs: str, ours: str) -> str:
    try:
        level = sqlglot.ErrorLevel.IGNORE
        return sqlglot.transpile(sql, read=theirs, write=ours, unsupported_level=level)[0]
    except (sqlglot.errors.SqlglotError, RecursionError):
        return sql
