"""A contract's regular expressions, which are JavaScript's, in each warehouse's flavour."""

import re
import warnings
from functools import lru_cache

from dbt_contracts_gen.adapters.adapter import Adapter
from dbt_contracts_gen.generation.lower.operands import Gap

_HEX = "[0-9a-fA-F]"
_BYTE = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_IPV4 = f"({_BYTE}[.]){{3}}{_BYTE}"
_GROUPS = f"({_HEX}{{1,4}}(:{_HEX}{{1,4}}){{0,6}})?"
_LABEL = "[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?"
_DATE = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_TIME = "([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)([.][0-9]+)?([Zz]|[+-][0-9]{2}:?[0-9]{2})?"
_BASE64 = "[A-Za-z0-9+/]"
# In the part of the syntax that every warehouse shares. They catch wrong shapes, and prove no more.
FORMATS = {
    "email": "^[^@ ]+@[^@ .]+([.][^@ .]+)+$",
    "uuid": f"^{_HEX}{{8}}(-{_HEX}{{4}}){{3}}-{_HEX}{{12}}$",
    "uri": "^[A-Za-z][A-Za-z0-9+.-]*:[^ ]+$",
    "url": "^[A-Za-z][A-Za-z0-9+.-]*://[^ ]+$",
    "hostname": f"^{_LABEL}([.]{_LABEL})*[.]?$",
    "ipv4": f"^{_IPV4}$",
    "ipv6": f"^(({_HEX}{{1,4}}:){{7}}{_HEX}{{1,4}}|{_GROUPS}::{_GROUPS}"
    f"|{_GROUPS}::?{_GROUPS}:?{_IPV4})$",
    "date": f"^{_DATE}$",
    "yyyy-mm-dd": f"^{_DATE}$",
    "time": f"^{_TIME}$",
    "date-time": f"^{_DATE}[Tt ]{_TIME}$",
    "byte": f"^({_BASE64}{{4}})*({_BASE64}{{2}}==|{_BASE64}{{3}}=)?$",
}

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
