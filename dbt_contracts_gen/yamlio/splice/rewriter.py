"""A collection's text once its data has changed, reusing all the old text that still fits."""

import re
from itertools import pairwise
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.yamlio.splice.pairing import GONE, Pair, SharedValue, pair_up
from dbt_contracts_gen.yamlio.splice.spans import Item, Span, column_of, comments_in
from dbt_contracts_gen.yamlio.splice.values import CommentedOut, Overriding, as_read_back, same
from dbt_contracts_gen.yamlio.splice.writer import (
    WIDTH,
    Writer,
    commented_out,
    double_quoted,
    single_quoted,
)

_SEPARATING_COMMA = re.compile(r"^((?:\s|#[^\n]*\n)*),")


class Rewriter(Struct, frozen=True):
    text: str
    writer: Writer
    newline: str
    keeps_comments: bool = True  # of the items that go

    def block(self, span: Span, old: Any, new: Any) -> str:
        """Replaces the text from the first item's start to the last one's stop."""
        text, items = self.text, span.items
        column = column_of(text, items[0].start)
        leads = {items[0].start: ""} | {
            item.start: text[before.stop : item.start - column] for before, item in pairwise(items)
        }
        is_spaced = len(items) > 1 and not leads[items[-1].start].strip(" \t").startswith("#")
        spacing = self.newline if is_spaced and leads[items[-1].start] else ""
        out = ""
        for pair in pair_up(span, old, new):
            if pair.item is None:
                lead = spacing if span.kind is list or column == 0 else ""
                lines = self._new_lines(self.writer.item(pair.key, pair.new, column))
            else:
                lead = leads[pair.item.start]
                lines = self._block_item(pair, pair.item, column)
            if lines or (lead.strip() and self.keeps_comments):
                out += lead + lines
        return out.lstrip(" \r\n")

    def _block_item(self, pair: Pair, item: Item, column: int) -> str:
        margin = " " * column
        original = margin + self.text[item.start : item.stop]
        new = pair.new
        if new is GONE:
            return self._comment_lines(item, column) if self.keeps_comments else ""
        if isinstance(new, CommentedOut):
            inner = Pair(pair.key, item, pair.old, new.value)
            return commented_out(self._block_item(inner, item, column), column)
        if isinstance(new, Overriding):
            written = self._new_lines(self.writer.item(pair.key, new.value, column))
            return commented_out(original, column) + written
        if same(pair.old, new):
            return original
        value = item.value
        if value.is_block_collection and _fits(value, new):
            head = self.text[item.start : value.items[0].start]
            tail = self.text[value.items[-1].stop : item.stop]
            return margin + head + self.block(value, pair.old, new) + tail
        if original != self._new_lines(self.writer.item(pair.key, pair.old, column)):
            head = margin + self.text[item.start : value.start]
            tail = self.text[value.end : item.stop]
            if lines := self._restyled(pair, value, head, tail, column):
                return lines
        return self._comment_lines(item, column) + self._new_lines(
            self.writer.item(pair.key, new, column)
        )

    def _restyled(self, pair: Pair, value: Span, head: str, tail: str, column: int) -> str | None:
        """A changed scalar, flow or alias between the text around it. None: write it afresh."""
        old, new = pair.old, pair.new
        if value.style == "alias" and isinstance(old, dict | list):
            return self._opened(pair, head, tail, column, self._merging(value, old, new))
        if value.style == "flow" and _fits(value, new):
            flowed = self.flow(value, old, new)
            is_one_line = "\n" not in self.text[value.start : value.end]
            is_unwieldy = len(head + flowed) > WIDTH or _has_marks(new)
            if is_one_line and is_unwieldy and not value.anchor:
                return self._opened(pair, head, tail, column, pair_up(value, old, new))
            return head + flowed + tail
        is_in_line = value.kind is str and value.style not in ("|", ">") and value.start < value.end
        if is_in_line and not isinstance(new, dict | list):
            return head + self._scalar(value, new, in_flow=False) + tail
        return None

    def _merging(self, alias: Span, old: Any, new: Any) -> list[Pair]:
        """`*shared` with more keys becomes `<<: *shared` and those keys."""
        if not (isinstance(old, dict) and isinstance(new, dict) and old.keys() <= new.keys()):
            raise SharedValue
        merge = Item("<<", alias.start, alias.start, alias, alias.end)
        return pair_up(Span(alias.start, alias.end, dict, items=[merge]), old, new)

    def _opened(self, pair: Pair, head: str, tail: str, column: int, inner: list[Pair]) -> str:
        """A one-line value turned into a block, because it has outgrown its line."""
        writer = self.writer
        step = writer.indent if isinstance(pair.new, dict) else writer.list_indent
        column += len(writer.dash) if pair.key is None else step
        lines = "".join(self._opened_item(part, column) for part in inner)
        if pair.key is None and not tail.strip() and "\n" not in head:
            return head.rstrip().ljust(column) + lines.lstrip(" ")
        return head.rstrip() + tail + lines

    def _opened_item(self, pair: Pair, column: int) -> str:
        item, new = pair.item, pair.new
        if new is GONE:
            return ""
        afresh = self._new_lines(self.writer.item(pair.key, new, column))
        if item is None or isinstance(new, CommentedOut):
            return afresh
        value = item.value
        key = self.text[item.start : item.key_end] or pair.key
        head = " " * column + (self.writer.dash if pair.key is None else f"{key}: ")
        original = head + self.text[value.start : value.end] + self.newline
        if isinstance(new, Overriding):
            return commented_out(original, column) + afresh
        if same(pair.old, new):
            return original
        return self._restyled(pair, value, head, self.newline, column) or afresh

    def flow(self, span: Span, old: Any, new: Any) -> str:
        text, items = self.text, span.items
        gaps = {item.start: text[before.stop : item.start] for before, item in pairwise(items)}
        opening = text[span.start : items[0].start]
        usual_gap = "," + opening[opening.rindex("\n") :] if "\n" in opening else ", "
        usual_gap = usual_gap.replace("\n", self.newline)
        out, is_first = opening, True
        for pair in pair_up(span, old, new):
            gap = gaps.get(pair.item.start, usual_gap) if pair.item else usual_gap
            is_gone = pair.new is GONE or isinstance(pair.new, CommentedOut)
            if is_gone or is_first:
                gap = _SEPARATING_COMMA.sub(r"\1", gap) if "#" in gap else ""
            if pair.item and not (same(pair.old, pair.new) or _fits(pair.item.value, pair.new)):
                gap += self._flow_comments(pair, pair.item)
            out += gap if is_gone else gap + self._flow_item(pair)
            is_first = is_first and is_gone
        return out + text[items[-1].stop : span.end]

    def _flow_comments(self, pair: Pair, item: Item) -> str:
        """What must be kept of an item whose text goes."""
        if isinstance(pair.new, CommentedOut | Overriding):
            comments = [f"# {line}" for line in self.text[item.start : item.stop].splitlines()]
        else:
            comments = comments_in(item, self.text)
        margin = " " * column_of(self.text, item.start)
        return "".join(f" {comment}{self.newline}{margin}" for comment in comments)

    def _flow_item(self, pair: Pair) -> str:
        item, new = pair.item, pair.new
        if item is None or item.value.start == item.value.end:
            key = "" if pair.key is None else f"{self.writer.inline(pair.key)}: "
            return key + self.writer.inline(new)
        value = item.value
        head = self.text[item.start : value.start]
        if same(pair.old, new):
            return self.text[item.start : item.stop]
        if value.style == "flow" and _fits(value, new):
            return head + self.flow(value, pair.old, new)
        if value.style == "alias" and isinstance(pair.old, dict | list):
            raise SharedValue
        return head + self._scalar(value, new, in_flow=True)

    def _scalar(self, span: Span, new: Any, *, in_flow: bool) -> str:
        anchor = f"&{span.anchor} " if span.anchor and span.style != "alias" else ""
        if type(new) is str and span.style in ("'", '"'):
            return anchor + (single_quoted(new) if span.style == "'" else double_quoted(new))
        return anchor + self.writer.inline(new, in_flow=in_flow)

    def _comment_lines(self, item: Item, column: int) -> str:
        comments = comments_in(item, self.text)
        return "".join(f"{' ' * column}{comment}{self.newline}" for comment in comments)

    def _new_lines(self, lines: str) -> str:
        return lines if self.newline == "\n" else lines.replace("\n", self.newline)


def _fits(span: Span, new: Any) -> bool:
    return (
        span.kind is not str
        and isinstance(new, span.kind)
        and bool(span.items)
        and bool(as_read_back(new))
    )


def _has_marks(data: Any) -> bool:
    values = data.values() if isinstance(data, dict) else data
    return any(isinstance(value, CommentedOut | Overriding) for value in values)
