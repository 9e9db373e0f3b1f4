"""Where the parser gives two trees for one meaning, or one tree for two."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from sqlglot import exp

from dbt_contracts_gen.sql.normal_form.scope import dialect_named
from dbt_contracts_gen.sql.words import tokens

DATE_PARTS = ("year", "quarter", "month", "day", "hour", "minute")
_PLURAL_UNIT = re.compile(r"(?:year|month|week|day|hour|minute|second)s", re.IGNORECASE)
_NEGATED_LIKE = re.compile(r"\bnot\s+i?like\s+(?:any|all)\b", re.IGNORECASE)
_TAKE_NAMES = ("struct", "struct_insert", "xmlforest", "xmlattributes", "alias")


def date_part(node: Any) -> tuple[str, Any] | None:
    """`year(x)`, `extract(year from x)` and `date_part('year', x)`."""
    given = list(node.iter_expressions())
    if node.key in DATE_PARTS and len(given) == 1:
        return node.key, given[0]
    is_call = _name_of(node) in ("date_part", "extract") and len(given) == 2
    if is_call and isinstance(given[0], exp.Var | exp.Literal):
        return given[0].name.lower(), given[1]
    return None


def respelled(node: Any) -> Any:
    """The same expression as it is usually written, or None."""
    given = {key for key, value in node.args.items() if value}
    if isinstance(node, exp.Date) and given == {"this"}:
        return exp.Cast(this=node.this.copy(), to=exp.DataType.build("date"))
    if _name_of(node) == "now" and not node.expressions:
        return exp.CurrentTimestamp()
    if isinstance(node, exp.Round) and node.args.get("decimals") == exp.Literal.number(0):
        return _with(node, "decimals", None)
    if isinstance(node, exp.Lag | exp.Lead) and node.args.get("offset") == exp.Literal.number(1):
        return _with(node, "offset", None)
    if isinstance(node, exp.WindowSpec) and node.args.get("start") and "end" not in given:
        return _with(node, "end", "CURRENT ROW")
    if isinstance(node, exp.Interval) and _PLURAL_UNIT.fullmatch(unit := node.text("unit")):
        return _with(node, "unit", exp.var(unit[:-1]))
    return None


def _with(node: Any, key: str, value: Any) -> Any:
    copy = node.copy()
    copy.set(key, value)
    return copy


def names_taken(node: Any) -> list[str]:
    """`struct(a)` names its field after the column."""
    given = node.expressions if _name_of(node) in _TAKE_NAMES else ()
    return [one.name for one in given if isinstance(one, exp.Column)]


def _name_of(node: Any) -> str:
    return str(node.name.lower() if isinstance(node, exp.Anonymous) else node.key)


def negated_likes(sql: str) -> int:
    """`a not like any (...)` gets the tree of `not a like any (...)`, which differs."""
    return len(_NEGATED_LIKE.findall(sql))


@lru_cache(maxsize=16)
def formats_written(sql: str, dialect: str | None) -> Mapping[str, list[str]]:
    """The texts behind each format of a time. The parser turns `MON` and `mon` into one."""
    found: dict[str, list[str]] = {}
    for text in sorted({word[1:-1] for word in tokens(sql) if word[0] in "'\""}):
        parsed = dialect_named(dialect).format_time(exp.Literal.string(text))
        found.setdefault(parsed.name if parsed else text, []).append(text)
    return found
