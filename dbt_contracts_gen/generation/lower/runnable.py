"""Whether the SQL of a check or a rule can run. The plainest forms are told without a parser."""

import re

from dbt_contracts_gen import sql
from dbt_contracts_gen.generation.lower.scope import Subject
from dbt_contracts_gen.model.interface import Role
from dbt_contracts_gen.sql.answers import CheckFault

MODEL = "__model__"
TEXT_OR_COMMENT = r"'(?:[^']|'')*'|--[^\n]*|/\*.*?\*/"
_VALUE = r"(?:[a-z_]\w*|''|-?\d+(?:\.\d+)?)"
_TERM = rf"{_VALUE}(?: [-+*/] {_VALUE})*"
_TEST = (
    rf"{_TERM}(?: ?(?:[<>!]=|<>|[<>=]) ?{_TERM}| is (?:not )?null"
    rf"| (?:not )?in \({_VALUE}(?:, ?{_VALUE})*\))"
)
_CONDITION = rf"{_TEST}(?: (?:and|or) {_TEST})*"
_PLAIN = re.compile(
    rf"select (?:count\(\*\)|(?:count|sum|min|max|avg)\((?:distinct )?{_VALUE}\))(?: as \w+)?"
    rf" from {MODEL}(?: where (?:{_CONDITION}|not \({_CONDITION} \)))?"
)
_WORDS = "select count sum min max avg distinct as from where not and or is null in true false"
_KEYWORDS = frozenset({MODEL, *_WORDS.split()})


def fault_in(
    query: str, dialects: tuple[str, ...], subject: Subject, *, is_zero: bool = False
) -> CheckFault | None:
    table = subject.interface
    columns = frozenset(column.name.lower() for column in table.columns)
    bare = re.sub(TEXT_OR_COMMENT, lambda m: "''" if m[0][0] == "'" else " ", query, flags=re.S)
    bare = " ".join(bare.lower().split())
    if re.search(r"\{[{%_]", bare):
        fix = "write {model} for this table, and the plain name of any other model"
        return CheckFault("it holds Jinja, which is never run in a contract", fix)
    if is_plain(bare, columns):
        return None
    if bare.count("(") != bare.count(")") and not re.search('["`$\\\\]', query):
        return CheckFault("its brackets do not match", "correct the SQL")
    is_complete = table.enforced and table.role is Role.MODEL
    known = columns if is_complete else frozenset()
    text = re.sub(r"\A(\s|--[^\n]*|/\*.*?\*/)+", "", query, flags=re.S)
    return sql.fault_in_check(text, dialects, MODEL, known, is_zero=is_zero)


def is_plain(bare: str, columns: frozenset[str]) -> bool:
    words = re.findall(r"(?<! as )\b[a-z_]\w*", bare)
    return bool(_PLAIN.fullmatch(bare)) and columns.issuperset(set(words) - _KEYWORDS)
