"""YAML and JSON text to plain data, as its author meant it.

libyaml parses. We build the values, because PyYAML follows YAML 1.1, where `no` is false and
`1.10` is 1.1, takes the last of two equal keys silently, and has no limits.
"""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import yaml
from msgspec import Struct

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.numbers import number_in

MAX_DEPTH = 100
MAX_VALUES = 2_000_000  # counted with every alias expanded

Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class TooLarge(DcgError):
    """Its aliases expand past the limit."""


class WrittenInt(int):
    """An integer that remembers an unusual spelling, such as `007`."""

    text: str


class WrittenFloat(float):
    """A float that remembers its exact digits."""

    text: str


class Hints(Struct, frozen=True):
    """Keys whose unquoted values have an obvious meaning that YAML would miss."""

    text: frozenset[str] = frozenset()  # `name: null` is the word "null"
    flags: frozenset[str] = frozenset()  # `required: yes` is true
    value_lists: frozenset[str] = frozenset()  # in `enum: [True, NULL]` both are words
    plain: Callable[[str], Any] | None = None  # reads unquoted scalars in place of YAML 1.2
    last_key_wins: bool = False  # a key may appear twice, as dbt allows


NO_HINTS = Hints()
FLAG_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_CONSTANTS = {
    spelling: value
    for word, value in (("", None), ("~", None), ("null", None), ("true", True), ("false", False))
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]{1,100}(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]{1,2})?")


def load_yaml(text: str, file: str, hints: Hints = NO_HINTS) -> Any:
    """The file's one document. Keys and dates are always text."""
    try:
        return _Builder(file, hints).build(events(text))
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, file) from None
    except yaml.reader.ReaderError as error:
        at = Location(file, line=text.encode()[: error.position].count(b"\n") + 1)
        cause = f"the file holds a character that YAML does not allow ({error.reason})"
        raise DcgError(cause, "remove it, and save the file as UTF-8", at) from None


def load_for_jinja(text: str, file: str) -> Any:
    """With the dates, floats and booleans that dbt would hand to a template."""
    load_yaml(text, file, Hints(last_key_wins=True))  # for its errors, and its limits
    try:
        return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except (yaml.YAMLError, ValueError) as error:
        cause = f"dbt cannot read it: {' '.join(str(error).split())}"
        raise DcgError(cause, "put that value in quotes", Location(file)) from None


def events(text: str) -> Iterator[Any]:
    if text.lstrip().startswith("{"):
        # JSON writes an emoji as two escapes, which libyaml rejects.
        text = re.sub(r"\\\\|\\u(d[89ab]..)\\u(d[c-f]..)", _join_surrogates, text, flags=re.I)
    return iter(Parser(text).get_event, None)


def _join_surrogates(match: re.Match[str]) -> str:
    try:
        return bytes.fromhex(match[1] + match[2]).decode("utf-16-be") if match[1] else match[0]
    except ValueError:
        return match[0]


def written(value: Any) -> str:
    """A scalar as the text that its author typed."""
    if isinstance(value, WrittenInt | WrittenFloat):
        return value.text
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    return str(value)


def _plain(text: str) -> Any:
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if text[0] not in "0123456789+-.":
        return text
    number: WrittenInt | WrittenFloat
    if _INTEGER.fullmatch(text):
        if str(int(text)) == text:
            return int(text)
        number = WrittenInt(text)
    elif _FLOAT.fullmatch(text):
        number = WrittenFloat(text)
    else:
        return text
    number.text = text
    return number


class _Builder:
    def __init__(self, file: str, hints: Hints) -> None:
        self.file = file
        self.hints = hints
        self.plain = hints.plain or _plain
        self.hinted = hints.text | hints.flags
        self.anchors: dict[str, tuple[Any, int, int]] = {}  # value, size, height
        self.values = 0
        self.deepest = 0

    def build(self, stream: Iterator[Any]) -> Any:
        document = None
        for event in stream:
            if isinstance(event, yaml.NodeEvent):
                value = self.node(event, stream, 0, None)
                if value is not None and document is not None:
                    fix = "keep one document in a file: remove the `---` or split the file"
                    raise self.error("the file holds more than one YAML document", fix, event)
                document = document if value is None else value
        return document

    def node(self, event: Any, stream: Iterator[Any], depth: int, key: str | None) -> Any:
        kind = type(event)
        if kind is yaml.AliasEvent:
            return self.alias(event, depth)
        before, outer_deepest = self.values, self.deepest
        self.deepest = depth
        self.count(1, depth, event)
        if kind is yaml.ScalarEvent:
            value = self.scalar(event, key)
        elif kind is yaml.MappingStartEvent:
            value = self.mapping(stream, depth + 1)
        else:
            value = self.sequence(stream, depth + 1, key)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before, self.deepest - depth
        self.deepest = max(self.deepest, outer_deepest)
        return value

    def scalar(self, event: Any, key: str | None) -> Any:
        text = event.value
        if event.style or event.tag == "tag:yaml.org,2002:str":
            return text
        if key in self.hinted:
            if key in self.hints.text:
                return text if text not in ("", "~") else None
            if text.lower() in FLAG_WORDS:
                return FLAG_WORDS[text.lower()]
        return self.plain(text)

    def sequence(self, stream: Iterator[Any], depth: int, key: str | None) -> list[Any]:
        items: list[Any] = []
        for event in stream:
            if type(event) is yaml.SequenceEndEvent:
                break
            value = self.node(event, stream, depth, None)
            spelled = getattr(event, "value", "")
            if key in self.hints.value_lists and spelled in _CONSTANTS and spelled[:1].isupper():
                value = spelled
            items.append(value)
        return items

    def mapping(self, stream: Iterator[Any], depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key_event in stream:
            if type(key_event) is yaml.MappingEndEvent:
                break
            if type(key_event) is not yaml.ScalarEvent:
                fix = "put quotes around text that starts with `{`, `[` or `*`"
                raise self.error("a key must be plain text", fix, key_event)
            key = key_event.value
            if key in mapping and not self.hints.last_key_wins:
                fix = "remove one of them, or join their values"
                raise self.error(f"the key `{key}` appears twice in one mapping", fix, key_event)
            event = next(stream)
            if key == "<<" and not key_event.style:
                merged = self.merge(self.node(event, stream, depth, None), key_event) | merged
            elif type(event) is yaml.ScalarEvent and not event.anchor:
                self.values += 1
                mapping[key] = self.scalar(event, key)
            else:
                mapping[key] = self.node(event, stream, depth, key)
        return merged | mapping if merged else mapping

    def merge(self, value: Any, event: Any) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for part in value if isinstance(value, list) else [value]:
            if not isinstance(part, dict):
                raise self.error("`<<` merges only mappings", "point it at a mapping", event)
            merged |= {key: item for key, item in part.items() if key not in merged}
        return merged

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            cause = f"`*{event.anchor}` names no anchor that is complete above it"
            raise self.error(cause, "define the anchor first, or put the text in quotes", event)
        value, size, height = self.anchors[event.anchor]
        self.count(size, depth + height, event)
        self.deepest = max(self.deepest, depth + height)
        return value

    def count(self, values: int, depth: int, event: Any) -> None:
        self.values += values
        if depth > MAX_DEPTH:
            raise self.error(f"nested more than {MAX_DEPTH} levels deep", "flatten it", event)
        if self.values > MAX_VALUES:
            cause = f"the file holds more than {MAX_VALUES:,} values once aliases are expanded"
            raise TooLarge(*self.error(cause, "split the file, or nest fewer aliases", event).args)

    def error(self, cause: str, fix: str, event: Any) -> DcgError:
        mark = event.start_mark
        return DcgError(cause, fix, Location(self.file, line=mark.line + 1, column=mark.column + 1))


def _syntax_error(error: yaml.MarkedYAMLError, text: str, file: str) -> DcgError:
    mark = error.problem_mark or error.context_mark
    lines = text.splitlines()
    if conflict := next((n for n, line in enumerate(lines, 1) if line.startswith("<<<<<<< ")), 0):
        at = Location(file, line=conflict)
        return DcgError("the file has an unresolved merge conflict", "resolve it", at)
    if mark and error.context_mark and mark.line >= len(lines):
        mark = error.context_mark  # a quote or bracket that never closed
    line = lines[mark.line] if mark and mark.line < len(lines) else ""
    indent = line[: len(line) - len(line.lstrip())]
    if indent.strip(" "):
        fix = "indent with plain spaces, not tabs or non-breaking spaces"
    elif ":\u00a0" in text:
        fix = "replace the non-breaking spaces after `:` with plain ones"
    elif any(fence.startswith("```") for fence in lines):
        fix = "remove the ``` lines that came with the pasted text"
    elif "escape" in (error.problem or ""):
        fix = "put text with backslashes in single quotes"
    else:
        fix = "check the indentation, and put quotes around text that holds `: `, `#` or brackets"
    at = Location(file, line=mark.line + 1, column=mark.column + 1) if mark else Location(file)
    return DcgError(f"not valid YAML: {error.problem} {error.context or ''}".strip(), fix, at)


def as_number(value: Any) -> Decimal | None:
    """A scalar's exact value, without an exponent. None for anything else."""
    number = None if isinstance(value, bool | dict | list) else number_in(written(value).strip())
    return None if number is None or abs(number.adjusted()) > 400 else Decimal(format(number, "f"))
