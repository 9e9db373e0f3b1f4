"""Calls such as `config(...)` in a model's code, found without running it."""

import re
from collections.abc import Iterator

from msgspec import Struct

_STRING = r"""'''.*?'''|\"\"\".*?\"\"\"|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_RAW = r"\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}"
_JINJA_OPENING = re.compile(rf"\{{#.*?#\}}|{_RAW}|(?P<code>\{{[{{%])", re.DOTALL)
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|%\}}|[\w.]+|\S", re.DOTALL)
_NAMED = re.compile(r"""(?:(\w+)\s*=(?!=)|["']([\w-]+)["']\s*:)\s*""")
_LITERAL = re.compile(r"""'([^'\\]*)'|"([^"\\]*)"|(\d+(?:\.\d+)?|[Tt]rue|[Ff]alse)""")


class Argument(Struct, frozen=True):
    name: str | None
    code: str  # the value's
    start: int  # at the name, if it has one
    end: int

    @property
    def literal(self) -> str | None:
        """The value as text, if it is a constant."""
        found = _LITERAL.fullmatch(self.code)
        return found[found.lastindex or 0] if found else None


class Call(Struct, frozen=True):
    start: int
    end: int  # after the closing bracket
    arguments: tuple[Argument, ...]

    def named(self, *names: str) -> Argument | None:
        return next((argument for argument in self.arguments if argument.name in names), None)


def calls_in_file(path: str, text: str, name: str) -> list[Call]:
    """`name(...)` inside Jinja tags; in a Python model, `dbt.name(...)`."""
    if name not in text:
        return []
    if path.endswith(".py"):
        return calls_in_code(text, f"dbt.{name}")
    return [call for tag in jinja_tags(text) for call in calls_in_code(text, name, *tag)]


def jinja_tags(text: str) -> Iterator[tuple[int, int]]:
    """Where the code of each `{{ }}` and `{% %}` starts and ends. Comments have none."""
    position = 0
    while opening := _JINJA_OPENING.search(text, position):
        position = opening.end()
        if opening["code"]:
            position = _tag_end(text, position)
            yield opening.end(), position


def calls_in_code(text: str, name: str, start: int = 0, end: int | None = None) -> list[Call]:
    tokens = list(_TOKEN.finditer(text, start, len(text) if end is None else end))
    tokens = [token for token in tokens if not token[0].startswith("#")]
    calls = (
        _call(text, tokens[index:])
        for index, token in enumerate(tokens[:-1])
        if token[0] == name and tokens[index + 1][0] == "("
    )
    return [call for call in calls if call]


def _tag_end(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start):
        if depth == 0 and token[0] in ("}", "%}"):
            return token.end()
        depth += (token[0] == "{") - (token[0] == "}")
    return len(text)


def _call(text: str, tokens: list[re.Match[str]]) -> Call | None:
    arguments = []
    for part, closing in _parts(tokens[1:]):
        is_mapping = bool(part) and (part[0][0], part[-1][0]) == ("{", "}")
        inner = [piece for piece, _ in _parts(part)] if is_mapping else [part]  # config({...})
        arguments += [_argument(text, piece) for piece in inner if piece]
        if closing:
            return Call(tokens[0].start(), closing.end(), tuple(arguments))
    return None


def _parts(
    tokens: list[re.Match[str]],
) -> Iterator[tuple[list[re.Match[str]], re.Match[str] | None]]:
    """What stands between the commas of the bracket that opens first; the last with its end."""
    depth = 0
    part: list[re.Match[str]] = []
    for token in tokens[1:]:
        if depth == 0 and token[0] in (",", ")", "}"):
            yield part, None if token[0] == "," else token
            if token[0] != ",":
                return
            part = []
        else:
            depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
            part.append(token)


def _argument(text: str, tokens: list[re.Match[str]]) -> Argument:
    start, end = tokens[0].start(), tokens[-1].end()
    named = _NAMED.match(text, start, end)
    name = named and (named[1] or named[2])
    return Argument(name, text[named.end() if named else start : end], start, end)
