"""Writes data as YAML in the many ways that people do, with numbered comments all over it."""

import json
from dataclasses import dataclass, field
from random import Random


@dataclass
class Layout:
    random: Random
    comments: list = field(default_factory=list)

    def __post_init__(self):
        self.indent = self.random.choice([2, 2, 3, 4])
        self.list_indent = self.random.choice([0, 2, self.indent])
        self.dash = self.random.choice(["- ", "- ", "-   "])
        self.chatter = self.random.choice([0, 0.1, 0.3])
        self.flow = self.random.choice([0, 0.15, 0.4])

    def saved(self, text):
        """As an editor might leave the file."""
        text = self.random.choice(["", "", "---\n", "# licence\n\n"]) + text
        text = self.random.choice([text, text, text + "\n\n", text + "# the end\n", text + "# end"])
        if self.random.random() < 0.3:
            text = text.replace("\n", "\r\n")
        return text.encode(self.random.choice(["utf-8", "utf-8", "utf-8-sig"]))

    def mapping(self, data, column):
        return "".join(self.item(key, value, column) for key, value in data.items())

    def item(self, key, value, column):
        margin = " " * column
        above = "\n" if self._sometimes() else ""
        if self._sometimes():
            above += f"{' ' * self.random.choice([0, column])}{self._comment()}\n"
        head = margin + (self.dash if key is None else f"{self._scalar(key, 0.03)}: ")
        inner = column + (len(self.dash) if key is None else self.indent)
        if isinstance(value, str) and "\n" in value and value.strip() == value.rstrip("\n"):
            ending = "" if value.endswith("\n") else "-"
            lines = "".join(f"{' ' * inner}{line}\n" for line in value.splitlines())
            return f"{above}{head}|{ending}{self._line_end()}{lines}"
        if not isinstance(value, dict | list) or not value or self.random.random() < self.flow:
            return above + head + self._inline(value, inner) + self._line_end()
        if isinstance(value, list):
            inner = inner if key is None else column + self.list_indent
            body = "".join(self.item(None, item, inner) for item in value)
        else:
            body = self.mapping(value, inner)
        is_compact = key is None and body[:inner].isspace() and body[inner] not in " #\n"
        if is_compact and "\n" not in body[:inner] and self.random.random() < 0.9:
            return above + head + body[inner:]
        return above + head.rstrip() + self._line_end() + body

    def _inline(self, value, column):
        if not isinstance(value, dict | list):
            return self._scalar(value, 0.3)
        gap = f",{self._line_end()}{' ' * column}" if self._sometimes() else ", "
        if isinstance(value, list):
            return f"[{gap.join(self._inline(item, column) for item in value)}]"
        pairs = (f"{self._scalar(k, 0)}: {self._inline(v, column)}" for k, v in value.items())
        return f"{{{gap.join(pairs)}}}"

    def _scalar(self, value, quoted):
        if not isinstance(value, str):
            return json.dumps(value)
        is_word = value.isidentifier() and value.lower() not in _NOT_WORDS
        if is_word and self.random.random() >= quoted:
            return value
        if value.isprintable() and self.random.random() < 0.5:
            return "'" + value.replace("'", "''") + "'"
        return json.dumps(value, ensure_ascii=False)

    def _line_end(self):
        return f"  {self._comment()}\n" if self._sometimes() else "\n"

    def _comment(self):
        self.comments.append(f'# note {len(self.comments)}: it\'s - [é] "here"')
        return self.comments[-1]

    def _sometimes(self):
        return self.random.random() < self.chatter


_NOT_WORDS = {"yes", "no", "on", "off", "true", "false", "null"}
