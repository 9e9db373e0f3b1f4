"""Where each value of a YAML document sits in its text."""

import re
from collections.abc import Iterator
from typing import Any

import yaml
from msgspec import Struct, field

from dbt_contracts_gen.yamlio.loading import Parser

_UP_TO_DASH = re.compile(r"(?:\s|#[^\n]*|[&!]\S*)*")
_COMMENT = re.compile(r"#[^\r\n]*")
_COMMENT_LINE = re.compile(r"(?:[ \t]*\r?\n)*( *)#[^\n]*\n")


class Span(Struct):
    start: int  # at the anchor, if it has one
    end: int  # after the last character that is data
    kind: type[Any]  # dict, list or str
    style: str = ""  # "flow", "alias", a quote, "|" or ">"; empty for block and plain
    anchor: str | None = None
    items: "list[Item]" = field(default_factory=list)

    @property
    def is_block_collection(self) -> bool:
        return self.kind is not str and not self.style


class Item(Struct):
    """An entry of a mapping, from its key, or an item of a list, from its dash."""

    key: str | None
    start: int
    key_end: int
    value: Span
    # In a block: past its last line and any deeper comments below. In a flow: past its value.
    stop: int


def find_spans(text: str) -> Span | None:
    """The text must be valid YAML that ends with a line break."""
    stream = iter(Parser(text).get_event, None)
    first = next((event for event in stream if isinstance(event, yaml.NodeEvent)), None)
    return None if first is None else _span(first, stream, text)


def column_of(text: str, index: int) -> int:
    return index - text.rfind("\n", 0, index) - 1


def _span(event: Any, stream: Iterator[Any], text: str) -> Span:
    start, end = event.start_mark.index, event.end_mark.index
    if isinstance(event, yaml.AliasEvent):
        return Span(start, end, str, "alias", event.anchor)
    if isinstance(event, yaml.ScalarEvent):
        if event.style in ("|", ">"):
            keeps_blank_lines = re.match(r"[^\n|>]*[|>]\d?\+", text[start:end])
            end = end - 1 if keeps_blank_lines else start + len(text[start:end].rstrip(" \t\r\n"))
        return Span(start, end, str, event.style or "", event.anchor)
    kind = dict if isinstance(event, yaml.MappingStartEvent) else list
    span = Span(start, start, kind, "flow" if event.flow_style else "", event.anchor)
    for inner in stream:
        if type(inner) in (yaml.MappingEndEvent, yaml.SequenceEndEvent):
            if span.style and inner.end_mark.index > inner.start_mark.index:
                span.end = inner.end_mark.index
            break
        span.items.append(_item(span, _span(inner, stream, text), inner, stream, text))
        span.end = span.items[-1].value.end
    return span


def _item(parent: Span, first: Span, event: Any, stream: Iterator[Any], text: str) -> Item:
    if parent.kind is dict:
        value = _span(next(stream), stream, text)
        item = Item(event.value, first.start, first.end, value, value.end)
    elif parent.style:
        item = Item(None, first.start, first.start, first, first.end)
    else:
        dash = _UP_TO_DASH.match(text, parent.end).end()  # type: ignore[union-attr]
        item = Item(None, dash, dash + 1, first, first.end)
    if not parent.style:
        item.stop = text.index("\n", item.stop) + 1
        column = column_of(text, item.start)
        while (comment := _COMMENT_LINE.match(text, item.stop)) and len(comment[1]) > column:
            item.stop = comment.end()
    return item


def comments_in(item: Item, text: str) -> list[str]:
    found: list[str] = []
    position = item.start
    for start, end in _data_ranges(item, text):
        found += _COMMENT.findall(text, position, start)
        position = end
    return found + _COMMENT.findall(text, position, item.stop)


def _data_ranges(item: Item, text: str) -> Iterator[tuple[int, int]]:
    yield item.start, item.key_end
    value = item.value
    if value.style in ("|", ">"):
        yield text.index("\n", value.start), max(value.end, text.index("\n", value.start))
    elif value.kind is str:
        yield value.start, value.end
    for inner in value.items:
        yield from _data_ranges(inner, text)
