"""A model's SQL as DuckDB is to run it, with a view in place of each parent."""

from collections.abc import Callable
from typing import Any

from sqlglot import ErrorLevel, exp

from dbt_contracts_gen.sql.examples.jobs import quoted
from dbt_contracts_gen.sql.parsing import parse_query
from dbt_contracts_gen.sql.words import OWN_TYPE

_OWN_DIGITS = OWN_TYPE[OWN_TYPE.index("(") :]


def for_duckdb(
    sql: str, dialect: str | None, view_of: Callable[[str, str, str], str | None]
) -> str:
    tree = parse_query(sql, dialect).copy()
    ctes = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    views = [
        (table, view)
        for table in tree.find_all(exp.Table)
        if table.db or table.name.lower() not in ctes
        if (view := view_of(table.catalog.lower(), table.db.lower(), table.name.lower()))
    ]
    is_placed = all("start" in part.meta for table, _ in views for part in table.parts)
    if dialect == "duckdb" and is_placed and _OWN_DIGITS not in sql:
        return _as_written(sql, views)  # the parser does not write every function back rightly
    for table, view in views:
        alias = table.args.get("alias") or exp.TableAlias(this=table.this.copy())
        for part, value in {"catalog": None, "db": None, "alias": alias}.items():
            table.set(part, value)
        table.set("this", exp.to_identifier(view))
    for cast in list(tree.find_all(exp.Cast)):
        if cast.to.sql().lower().endswith(_OWN_DIGITS):
            cast.replace(cast.this)
    return str(tree.sql("duckdb", comments=False, unsupported_level=ErrorLevel.RAISE))


def _as_written(sql: str, views: list[tuple[Any, str]]) -> str:
    for table, view in sorted(views, key=lambda pair: -pair[0].this.meta["start"]):
        start, end = table.parts[0].meta["start"], table.this.meta["end"] + 1
        alias = "" if table.alias else f" as {quoted(table.name)}"
        sql = f"{sql[:start]}{view}{alias}{sql[end:]}"
    return sql
