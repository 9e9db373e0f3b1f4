"""What an edit did to a model's query, as far as its text proves it."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import Struct, field

from dbt_contracts_gen.generate.merge.statements import digest

_UNSEEN = re.compile(r"\{#.*?#\}|\{%.*?%\}|\{\{-?\s*config\s*\(.*?\)\s*-?\}\}", re.DOTALL)
_EXPRESSION = re.compile(r"\{\{.*?\}\}", re.DOTALL)


class QueryEdit(Struct, frozen=True):
    """Column names are in lower case. Where we can't read the SQL, nothing is claimed."""

    renamed: Mapping[str, str] = field(default_factory=dict)  # the same value under a new name
    recomputed: frozenset[str] = frozenset()  # the same name for another value
    changes_rows: bool = False


def compare_queries(before: str, after: str, dialect: str, known: Mapping[str, str]) -> QueryEdit:
    """`known` holds renames, old to new, that we have from elsewhere, such as a parent model."""
    from sqlglot import exp
    from sqlglot.errors import SqlglotError

    try:
        old, new = (_parsed(text, dialect) for text in (before, after))
    except (SqlglotError, RecursionError):
        return QueryEdit()
    back = {now.lower(): was.lower() for was, now in known.items()}
    for column in new.find_all(exp.Column):
        if column.name.lower() in back and column.name.lower() not in before.lower():
            if isinstance(column.parent, exp.Select) and column.arg_key == "expressions":
                column = column.replace(exp.alias_(column.copy(), column.name)).this
            column.set("this", exp.to_identifier(back[column.name.lower()]))
    (was, old_rest), (now, new_rest) = _taken_apart(old), _taken_apart(new)
    if _skeleton(old) != _skeleton(new):
        return QueryEdit(changes_rows=True)
    added = {name: value for name, value in now.items() if name not in was}
    renamed: dict[str, str] = {}
    for name in was.keys() - now.keys() if old_rest == new_rest else ():
        heirs = [heir for heir, value in added.items() if value == was[name]]
        renamed |= {name: heirs[0]} if len(heirs) == 1 else {}
    return QueryEdit(renamed, frozenset(n for n in was.keys() & now.keys() if was[n] != now[n]))


def _parsed(text: str, dialect: str) -> Any:
    import sqlglot
    from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

    text = _UNSEEN.sub(" ", text.lstrip("\ufeff"))
    text = _EXPRESSION.sub(lambda found: f"j_{digest(''.join(found[0].split()))}", text)
    return normalize_identifiers(sqlglot.parse_one(text, dialect=dialect))


def _taken_apart(query: Any) -> tuple[dict[str, str], str]:
    """Each output column's expression, less its cast, and the SQL that is left."""
    from sqlglot import exp

    query = select = query.copy()
    ctes = {cte.alias: cte.this for cte in query.find_all(exp.CTE)}
    while isinstance(select, exp.Select) and select.is_star and len(select.expressions) == 1:
        source = select.args.get("from_") or select.args.get("from")
        if not source or source.this.name not in ctes:
            break
        select = ctes.pop(source.this.name)
    if not isinstance(select, exp.Select):
        return {}, ""
    values: dict[str, str] = {}
    for item in select.expressions:
        value = item.unalias()
        value = value.this if isinstance(value, exp.Cast) else value
        name = item.output_name.lower()
        values |= {name: value.sql(comments=False)} if name and not item.is_star else {}
    select.set("expressions", [])
    return values, query.sql(comments=False)


def _skeleton(query: Any) -> str:
    """What decides the rows: the query without its select lists, unless they are made distinct."""
    from sqlglot import exp

    query = query.copy()
    for select in list(query.find_all(exp.Select)):
        count = len(select.expressions) if select.args.get("distinct") else 0
        select.set("expressions", [exp.Literal.number(count)])
    return str(query.sql(comments=False))
