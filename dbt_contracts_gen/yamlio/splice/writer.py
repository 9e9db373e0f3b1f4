"""Write data as a tidy person would: block style, short lists on a line, few quotes."""

import json
import re
from functools import lru_cache
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.yamlio.splice.values import (
    CONSTANTS,
    NOT_TEXT,
    CommentedOut,
    Overriding,
    Unquoted,
    as_read_back,
)

WIDTH = 100
_ROOM = WIDTH - len('"": ')
_UNPRINTABLE = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\xa0\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]"
)
_PLAIN = re.compile(r"(?:\w|[(/$^])(?:[^:#\n]|:(?=\S)|(?<=\S)#)*(?<! )")
_PLAIN_IN_FLOW = re.compile(r"\w[\w ./~=+@-]*(?<! )")
_NESTING = (dict, list, CommentedOut, Overriding)


class Writer(Struct, frozen=True):
    indent: int = 2
    list_indent: int = 2  # from a key to the dashes below it
    dash: str = "- "
    block_text: bool = True  # may use `|` and `>`
    json: bool = False

    def document(self, data: dict[str, Any]) -> str:
        """A whole file, with a blank line between its sections."""
        return "\n".join(self.item(key, value, 0) for key, value in data.items())

    def item(self, key: str | None, value: Any, column: int) -> str:
        """Whole lines for one entry of a mapping, or with no key for one item of a list."""
        lines: list[str] = []
        self._item(key, value, column, " " * column, lines)
        return "".join(lines)

    def inline(self, value: Any, *, in_flow: bool = True) -> str:
        value = as_read_back(value)
        if isinstance(value, dict):
            pairs = (f"{self.inline(key)}: {self.inline(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
        if isinstance(value, list):
            return f"[{', '.join(map(self.inline, value))}]"
        if isinstance(value, Unquoted):
            return value
        if isinstance(value, str):
            return double_quoted(value) if self.json else _text(value, in_flow)
        return json.dumps(value)

    def _item(self, key: str | None, value: Any, column: int, lead: str, out: list[str]) -> None:
        kind = type(value)
        if kind is CommentedOut:
            out.append(lead[:-1] + "\n" if lead.strip() else "")
            out.append(commented_out(self.item(key, value.value, column), column))
            return
        if kind is Overriding:
            self._item(key, value.value, column, lead, out)
            return
        head = lead + self.dash if key is None else f"{lead}{_text(key, False)}: "
        inner = column + (len(self.dash) if key is None else self.indent)
        if kind is str:
            out.append(head + self._block_value(value, len(head), inner))
        elif kind is dict and value:
            margin = " " * inner
            if key is not None:
                out.append(head[:-1] + "\n")
            lead = head if key is None else margin
            for name, item in value.items():
                if type(item) is str and inner + len(name) + len(item) < _ROOM and "\n" not in item:
                    out.append(f"{lead}{_text(name, False)}: {_text(item, False)}\n")  # most lines
                else:
                    self._item(name, item, inner, lead, out)
                lead = margin
        elif kind is list and any(isinstance(item, _NESTING) for item in value):
            out.append(head.rstrip() + "\n")
            inner = inner if key is None else column + self.list_indent
            for item in value:
                self._item(None, item, inner, " " * inner, out)
        elif kind is list and value:
            out.append(_wrapped(head + "[", [self.inline(item) for item in value], inner))
        else:
            out.append(f"{head}{self.inline(value, in_flow=False)}\n")

    def _block_value(self, text: str, used: int, column: int) -> str:
        is_long = "\n" in text or used + len(text) > WIDTH
        if is_long and self.block_text and (block := _block_text(text, " " * column)):
            return block
        return _text(text, False) + "\n"


def _block_text(text: str, margin: str) -> str | None:
    body = text.removesuffix("\n")
    if not body or body != body.strip() or " \n" in body or _UNPRINTABLE.search(body):
        return None
    ending = "-" if body == text else ""
    if "\n" in body:
        lines, style = body.split("\n"), "|"
    elif " " in body and "  " not in body:
        room = max(WIDTH - len(margin), 40)
        lines, style = re.findall(rf"(.{{1,{room}}}|[^ ]+)(?: |$)", body), ">"
    else:
        return None
    return f"{style}{ending}\n" + "".join(f"{margin}{line}\n" if line else "\n" for line in lines)


def _wrapped(head: str, items: list[str], column: int) -> str:
    lines = [head + items[0]]
    for item in items[1:]:
        if len(lines[-1]) + len(item) + 3 > WIDTH:
            lines[-1] += ","
            lines.append(" " * column + item)
        else:
            lines[-1] += f", {item}"
    return "\n".join(lines) + "]\n"


@lru_cache(maxsize=8192)
def _text(text: str, in_flow: bool) -> str:
    if "\n" in text or _UNPRINTABLE.search(text):
        return double_quoted(text)
    plain = (_PLAIN_IN_FLOW if in_flow else _PLAIN).fullmatch(text)
    if plain and text not in CONSTANTS and not NOT_TEXT.fullmatch(text):
        return text
    return single_quoted(text) if '"' in text or "\\" in text else f'"{text}"'


def single_quoted(text: str) -> str:
    if "\n" in text or _UNPRINTABLE.search(text):
        return double_quoted(text)
    return "'" + text.replace("'", "''") + "'"


def double_quoted(text: str) -> str:
    escaped = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", escaped)


def commented_out(lines: str, column: int) -> str:
    margin = " " * column
    return re.sub(rf"(?m)^ {{0,{column}}}(?=[^\r\n])", f"{margin}# ", lines)
