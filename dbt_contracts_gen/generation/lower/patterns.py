"""A contract's regular expressions, which are JavaScript's, in each warehouse's flavour."""

import re
import warnings
from functools import lru_cache

from dbt_contracts_gen.adapters.adapter import Adapter
from dbt_contracts_gen.generation.lower.operands import Gap
from dbt_contracts_gen.model.text_formats import FORMATS as FORMATS

_TOKEN = r"\\[pP]\{[^}]*\}|\\u[0-9a-fA-F]{4}|\\.|\[(?:\\.|[^\]\\])*\]|\(\?P?<\w+>|\(\?<?[=!]|\(\?:"
_LOOKS_AROUND = ("(?=", "(?!", "(?<=", "(?<!")


@lru_cache(maxsize=1024)
def fault_in(pattern: str) -> str | None:
    """Why the text is no regular expression, if it is not."""
    as_python = re.sub(r"\(\?<(?=\w)", "(?P<", re.sub(r"\\[pP]\{[^}]*\}|\\[kz]", "x", pattern))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            re.compile(as_python)
    except (re.error, RecursionError, OverflowError) as error:
        return None if "look-behind" in str(error) else str(error)
    return None


@lru_cache(maxsize=1024)
def translate(pattern: str, adapter: Adapter) -> str:
    if adapter.sql.matches is None:
        raise Gap(f"{adapter.name} has no regular expressions")
    flavour = adapter.sql.regex

    def token(match: re.Match[str]) -> str:
        text = match[0]
        if text[0] == "[":
            return f"[{re.sub(_TOKEN, escape, text[1:])}"
        if text in _LOOKS_AROUND or re.fullmatch(r"\\[1-9k]", text):
            if flavour in ("re2", "posix"):
                raise Gap(f"regular expressions on {adapter.name} cannot use `{text}`")
            return text
        if text[0] == "(":
            return "(?:" if text == "(?:" and flavour != "posix" else "("
        if flavour == "postgres" and text in (r"\b", r"\B"):
            return r"\y" if text == r"\b" else r"\Y"
        return escape(match)

    def escape(match: re.Match[str]) -> str:
        text = match[0]
        if text[:2] in (r"\p", r"\P") and flavour in ("postgres", "posix"):
            raise Gap(f"regular expressions on {adapter.name} cannot use `{text}`")
        if text[:2] == r"\u" and len(text) == 6 and flavour == "re2":
            return rf"\x{{{text[2:]}}}"
        return text

    return pattern if flavour == "full" else re.sub(_TOKEN, token, pattern, flags=re.DOTALL)
