"""Every `ref()` and `source()` that someone wrote, in a model's code or in a YAML value."""

import re

from msgspec import Struct

from dbt_contracts_gen.model.semver import dbt_version
from dbt_contracts_gen.sql.calls import calls_in_code, jinja_tags

_OPENING = re.compile(r"\b(ref|source)\s*\(")
# The quotes may be escaped or doubled, where the call stands inside a hook's own quotes.
_QUOTED = r"""\\?['"]+([^'"\\(){}~,]*)\\?['"]+"""
_ARGUMENT = re.compile(rf"\s*(?:(\w+)\s*=\s*)?(?:{_QUOTED}|([\d.]+))(?=\s*[,)])")
_COMMA, _CLOSING = re.compile(r"\s*,"), re.compile(r"\s*\)")
_UP_TO_A_BRACKET = re.compile(r"[^()]*")


class Ref(Struct, frozen=True):
    is_source: bool
    names: tuple[str, ...]  # for a computed name, each word that it may be
    version: str | None
    is_computed: bool  # only dbt can tell which table it means
    start: int
    # Where the version stands; or, empty, where one would go.
    version_span: tuple[int, int]

    @property
    def name(self) -> str:
        """A model's name, or `source_name.table`."""
        return ".".join(self.names) if self.is_source else "".join(self.names[-1:])

    def is_to(self, package: str) -> bool:
        """Whether it names a model, seed or snapshot that may be this package's."""
        return not (self.is_source or self.is_computed) and self.names[:-1] in ((), (package,))

    def pinned(self, text: str, number: str) -> str:
        """The text that it was found in, with this call reading that version."""
        start, end = self.version_span
        version = number if number.replace(".", "", 1).isdecimal() else repr(number)
        return f"{text[:start]}{', v=' if start == end else ''}{version}{text[end:]}"


def refs_in_file(path: str, text: str) -> list[Ref]:
    """Those that dbt runs: inside Jinja tags, or on `dbt` in a Python model."""
    if not _OPENING.search(text):
        return []
    if path.endswith(".py"):
        calls = (*calls_in_code(text, "dbt.ref"), *calls_in_code(text, "dbt.source"))
        spans = [(call.start, call.end) for call in calls]
    else:
        spans = list(jinja_tags(text))
    return [_ref(text, found) for span in spans for found in _OPENING.finditer(text, *span)]


def refs_in_text(text: str) -> list[Ref]:
    """Wherever they stand, in a comment too."""
    return [_ref(text, found) for found in _OPENING.finditer(text)]


def parse_ref(text: str) -> Ref | None:
    """The first whose name is written out."""
    return next((ref for ref in refs_in_text(text) if not ref.is_computed), None)


def has_computed_ref(text: str) -> bool:
    return any(ref.is_computed and not ref.is_source for ref in refs_in_text(text))


def _ref(text: str, opening: re.Match[str]) -> Ref:
    names, version, position = [], None, opening.end()
    span = position, position
    while argument := _ARGUMENT.match(text, position):
        value = argument[3] or argument[2]
        if argument[1] in ("v", "version"):
            version = dbt_version(value)
            span = argument.end() - len(argument[0].partition("=")[2].lstrip()), argument.end()
        else:
            names.append(value)
            span = span if version else (argument.end(), argument.end())
        position = (_COMMA.match(text, argument.end()) or argument).end()
    is_computed = not (names and _CLOSING.match(text, position))
    if is_computed and (rest := _UP_TO_A_BRACKET.match(text, position)):
        names += re.findall(_QUOTED, rest[0])
    return Ref(opening[1] == "source", tuple(names), version, is_computed, opening.start(), span)
