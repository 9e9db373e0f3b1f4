"""Words in a text that we do not parse, and the words that we put into rendered SQL."""

import ast
import re
from collections.abc import Iterable, Mapping

UNKNOWN = "dcg_unknown_"  # starts the word for a value that only a run knows
OTHER_COLUMNS = "dcg_other_columns_"  # starts the word for each column that nobody has listed
OWN_TYPE = "decimal(99, 98)"  # whichever type a column has in the warehouse
# In `* except (...)`, marks a name that a macro left out and the real SQL never mentions.
UNMENTIONED = "dcg_unmentioned__"
_TOKEN = re.compile(r"""--[^\n]*|/\*.*?\*/|('[^']*'|"[^"]*")|(\w+|\S)""", re.DOTALL)
_LEAVES_ROWS = re.compile(
    r"\s*(?:grant|revoke|analy[sz]e|vacuum|comment\s+on|create\s+(?:unique\s+)?index)\b",
    re.IGNORECASE,
)
_OUR_WORDS = (
    (r"""[`"]?dcg_this[`"]? ?\. ?""(?!")""", "{{ this }}"),
    (r"""[`"]?dcg_(?:parent_\w+|this)[`"]? ?\. ?[`"]?(?:__dbt__cte__)?(\w*)[`"]?""", r"\1"),
    (rf"{UNKNOWN}\w{{12}}", "{{ ... }}"),
    (rf"{OTHER_COLUMNS}\w{{12}}", "{{ column }}"),
    (rf"\w+{re.escape(OWN_TYPE[OWN_TYPE.index('(') :])}", "{{ type }}"),
)


def for_people(sql: str) -> str:
    """On one line, and without our own words."""
    for pattern, replacement in _OUR_WORDS:
        sql = re.sub(pattern, replacement, sql, flags=re.IGNORECASE)
    return " ".join(sql.replace("`", "").split())


def tokens(sql: str) -> list[str]:
    """Without layout and comments, and in lower case outside quotes."""
    return [quoted or word.lower() for quoted, word in _TOKEN.findall(sql) if quoted or word]


def python_tree(code: str) -> str:
    """A Python model without its comments and layout."""
    try:
        return ast.unparse(ast.parse(code))
    except (SyntaxError, ValueError, RecursionError):
        return code


def may_change_rows(hook: str) -> bool:
    return not all(_LEAVES_ROWS.match(part) for part in hook.split(";") if part.strip())


def replace_words(text: str, replacements: Mapping[str, str]) -> str:
    """Whole names, outside SQL strings."""
    lowered = {old.lower(): new for old, new in replacements.items()}
    return re.sub(r"'[^']*'|\w+", lambda word: lowered.get(word[0].lower(), word[0]), text)


def names_any(text: str, names: Iterable[str]) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.I) for name in names)
