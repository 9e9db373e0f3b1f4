"""One YAML or JSON file, and its bytes once its data has changed."""

import codecs
import re
from collections import deque
from collections.abc import Sequence
from typing import Any

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.system.text import decode
from dbt_contracts_gen.yamlio.splice.pairing import SharedValue
from dbt_contracts_gen.yamlio.splice.rewriter import Rewriter
from dbt_contracts_gen.yamlio.splice.spans import Span, column_of, comments_in, find_spans
from dbt_contracts_gen.yamlio.splice.values import as_read_back, load_values
from dbt_contracts_gen.yamlio.splice.writer import Writer


class Document:
    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self._mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        text = decode(content, path)
        if "\n" not in text:
            text = text.replace("\r", "\n")
        self._newline = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
        self._is_open_ended = bool(text) and not text.endswith("\n")
        self._text = text + self._newline if self._is_open_ended else text
        self.data = load_values(self._text, path)

    def with_data(
        self, new: dict[str, Any], at: Location | None = None, *, keep_comments: bool = True
    ) -> bytes:
        """The file with this data. We load the result to prove it, and refuse if it is wrong."""
        root = find_spans(self._text)
        writer = _writer_like(root, self._text)
        expected = as_read_back(new)
        # Text in a `|` block would swallow an oddly indented comment below it; in quotes it can't.
        for attempt in (writer, replace(writer, block_text=False)):
            try:
                text = self._rewritten(
                    root, Rewriter(self._text, attempt, self._newline, keep_comments), new
                )
                if load_values(text, self.path) == expected:
                    return self._encoded(text, expected)
            except (SharedValue, DcgError):
                continue
        raise self._refusal(root, at)

    def with_key_renamed(self, path: Sequence[str | int], name: str) -> bytes:
        span = find_spans(self._text)
        item = None
        for step in path:
            items = span.items if span else []
            found = (i for n, i in enumerate(items) if step == (n if i.key is None else i.key))
            if (item := next(found, None)) is None:
                break
            span = item.value
        if item is None:
            raise self._refusal(find_spans(self._text), Location(self.path, tuple(path)))
        key = _writer_like(None, self._text).inline(name)
        text = self._text[: item.start] + key + self._text[item.key_end :]
        return self._encoded(text, load_values(text, self.path))

    def has_comments(self, *, besides: re.Pattern[str]) -> bool:
        text = besides.sub("", self._text, count=1)
        root = find_spans(text)
        position = 0
        for item in root.items if root else ():
            if "#" in text[position : item.start] or comments_in(item, text):
                return True
            position = item.stop
        return "#" in text[position:]

    def _rewritten(self, root: Span | None, rewriter: Rewriter, new: dict[str, Any]) -> str:
        text = self._text
        if root is None or not root.items:
            kept = text if root is None else text[: root.start] + text[root.end :].lstrip("\r\n")
            kept += self._newline if kept and not kept.endswith("\n") else ""
            return kept + rewriter.writer.document(new).replace("\n", self._newline)
        if root.style:
            return text[: root.start] + rewriter.flow(root, self.data, new) + text[root.end :]
        head, tail = text[: root.items[0].start], text[root.items[-1].stop :]
        return head + rewriter.block(root, self.data, new) + tail

    def _encoded(self, text: str, expected: Any) -> bytes:
        if self._is_open_ended:
            shorter = text.removesuffix(self._newline)
            last_line = self._text[self._text.rfind("\n", 0, -1) + 1 :]
            if text.endswith(last_line) or load_values(shorter, self.path) == expected:
                text = shorter
        return self._mark + text.encode()

    def _refusal(self, root: Span | None, at: Location | None) -> DcgError:
        if root and any(span.style == "alias" for span in _breadth_first(root)):
            cause = "dcg must change something here that a YAML anchor shares with another place"
            fix = "write this entry's `config`, columns and tests out, without `&`, `*` or `<<`"
        else:
            cause = "dcg cannot edit this layout without changing what else the file says"
            fix = "write this entry in plain block style, with one key on a line"
        return DcgError(cause, fix, at or Location(self.path))


def _breadth_first(root: Span) -> list[Span]:
    spans, waiting = [], deque([root])
    while waiting:
        spans.append(waiting.popleft())
        waiting.extend(item.value for item in spans[-1].items)
    return spans


def _writer_like(root: Span | None, text: str) -> Writer:
    """A writer that indents as the file does, going by the first example of each kind."""
    found: dict[str, Any] = {}
    for span in _breadth_first(root) if root else ():
        for item in span.items if span.is_block_collection else ():
            if not item.value.is_block_collection:
                continue
            first = item.value.items[0].start
            step = column_of(text, first) - column_of(text, item.start)
            if item.key is not None:
                found.setdefault("indent" if item.value.kind is dict else "list_indent", step)
            elif "\n" not in text[item.start : first] and not item.value.anchor:
                found.setdefault("dash", "-".ljust(step))
    found.setdefault("indent", found.get("list_indent") or 2)
    found.setdefault("list_indent", found["indent"])
    return Writer(json=text.lstrip().startswith("{"), **found)
