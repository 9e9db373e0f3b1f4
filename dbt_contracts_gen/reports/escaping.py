"""Keeps users' words from acting as markup or as commands."""

import re

# Control characters, lone surrogates, and marks that reorder or break the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
# GitHub links these after it has read the Markdown, so a backslash does not stop it.
_AUTOLINK = re.compile(r"(@|#(?=\d)|:(?=[/\w+-])|\bwww(?=\.)|\bGH(?=-\d))", re.IGNORECASE)
_WORD_JOINER = "&#8288;"


def one_line(text: str) -> str:
    """Safe on a terminal, in XML, and in a CI log that scans its lines for commands."""
    line = _UNSAFE.sub(" ", text)
    line = re.sub(r"^(\s*):(?=:)", r"\1: ", line)
    return re.sub(r"##(?=\w*\[)", "## ", line)


def markdown_text(text: str) -> str:
    line = one_line(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _AUTOLINK.sub(rf"\1{_WORD_JOINER}", _MARKUP.sub(r"\\\g<0>", line))


def markdown_code(text: str) -> str:
    line = one_line(text)
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    padding = " " if "`" in line else ""
    return f"{fence}{padding}{line}{padding}{fence}"
