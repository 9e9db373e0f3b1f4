"""A query's text as a tree."""

import logging
from functools import lru_cache
from typing import Any

import sqlglot
from sqlglot import exp

from dbt_contracts_gen.sql.answers import Unresolved
from dbt_contracts_gen.sql.words import for_people

LONGEST_QUERY = 500_000  # characters, not counting blank space
_QUERIES = (exp.Select, exp.SetOperation, exp.Subquery, exp.Pivot, exp.Values)
_TAKE_CONSTANTS = (
    exp.Predicate,
    exp.Limit,
    exp.Offset,
    exp.Interval,
    exp.Neg,
    exp.Add,
    exp.Sub,
    exp.Mul,
    exp.Div,
)


@lru_cache(maxsize=64)
def parse_query(sql: str, dialect: str | None) -> Any:
    """Both branches share the tree of a text that they share, so it must not be changed."""
    check_length(sql)
    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)
    try:
        parsed = sqlglot.parse(sql, read=dialect)
    except Exception as error:  # on odd input sqlglot raises more than its own errors
        raise Unresolved(f"its SQL could not be parsed{_near(error)}") from error
    statements = [s for s in parsed if s and not isinstance(s, exp.Semicolon)]
    if len(statements) != 1 or not isinstance(statements[0], _QUERIES):
        raise Unresolved("its SQL is not a single query")
    return statements[0]


def check_length(sql: str) -> None:
    if len(sql) > LONGEST_QUERY and sum(map(len, sql.split())) > LONGEST_QUERY:
        raise Unresolved(f"its SQL is longer than {LONGEST_QUERY:,} characters")


def _near(error: Exception) -> str:
    first: dict[str, str] = next(iter(getattr(error, "errors", ())), {})
    text = for_people(f"{first.get('start_context', '')}{first.get('highlight', '')}")
    return f" near `{text[-40:]}`" if first else ""


def may_name_a_column(unknown: exp.Column) -> bool:
    """A value that only the run knows is taken for a constant where one would stand."""
    return not isinstance(unknown.parent, _TAKE_CONSTANTS)
