"""The macros that a file defines, and those that some code calls."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from dbt_contracts_gen.model.graph import Macros

_BLOCK = re.compile(r"\{%[-+]?\s*(macro|test)\s+(\w+).*?\{%[-+]?\s*end\1\s*-?%\}", re.DOTALL)
_CALLED = re.compile(r"\b\w+(?=\s*\()")
_GRAPH = re.compile(r"\bgraph\s*(?:\[|\.\s*(?:nodes|sources|exposures|metrics|groups|get)\b)")
_COMPUTED_VAR = re.compile(r"""\bvar\b(?!\s*\(\s*\\?['"][^'"{]*['"]\s*[,)])""")
ANY_MACRO = "context["  # the word of code that works out the name of a macro
_COMPUTED_MACRO = re.compile(
    r"""\bcontext\s*(?:\[|\.get\b)|dispatch\(\s*(?!(?:macro_name\s*=\s*)?['"]\w+['"]\s*[,)])\S"""
)
_DISPATCHED = re.compile(r"""dispatch\(\s*(?:macro_name\s*=\s*)?['"](\w+)""")


class MacroBlock(NamedTuple):
    name: str  # dbt calls a generic test `test_<name>`
    start: int
    end: int


def macro_blocks(text: str) -> Iterator[MacroBlock]:
    for found in _BLOCK.finditer(text):
        yield MacroBlock(f"test_{found[2]}" if found[1] == "test" else found[2], *found.span())


def macros_called(code: str, sources: Mapping[str, str]) -> list[str]:
    """Which of these it calls, directly or through one another."""
    texts, called = [code], dict[str, None]()
    for text in texts:
        endings = tuple(f"__{name}" for name in _DISPATCHED.findall(text))
        dispatched = [name for name in sources if name.endswith(endings)] if endings else []
        for name in (*_CALLED.findall(text), *dispatched):
            if name in sources and name not in called:
                called[name] = None
                texts.append(sources[name])
    return list(called)


def short_name(macro: str) -> str:
    """`dateadd` for `postgres__dateadd`, which dispatch finds by that name."""
    return macro.split("__", 1)[-1] or macro


def macros_named(code: str, macros: Macros) -> list[str]:
    """The source of each macro, of any package, that a word in it may lead to."""
    by_word: dict[str, list[str]] = {}
    for sources in macros.values():
        for name, source in sources.items():
            for word in {name, short_name(name)}:
                by_word.setdefault(word, []).append(source)
    texts = [code]
    for text in texts:
        for word in dict.fromkeys(_CALLED.findall(text) + _DISPATCHED.findall(text)):
            texts += by_word.pop(word, ())
    return sorted(texts[1:])


def words_in(code: str) -> set[str]:
    """`var` counts as a word only where the variable's name is not written out."""
    words = set(re.findall(r"\w+", code))
    if not words.isdisjoint(("context", "dispatch")) and _COMPUTED_MACRO.search(code):
        words.add(ANY_MACRO)
    return words - {"var"} if "var" in words and not _COMPUTED_VAR.search(code) else words


def with_callers(words: set[str], macros: Iterable[tuple[str, str]]) -> set[str]:
    """These words, and the name of each macro that holds one or leads to one."""
    found = set(words)
    waiting = [(name, words_in(source)) for name, source in macros]
    while callers := [name for name, said in waiting if not said.isdisjoint(found)]:
        waiting = [(name, said) for name, said in waiting if said.isdisjoint(found)]
        found |= {*callers, *map(short_name, callers)}
    return found


def graph_readers(macros: Iterable[tuple[str, str]]) -> set[str]:
    """The names that lead to a macro which reads dbt's `graph`."""
    macros = list(macros)
    direct = {name for name, source in macros if "graph" in source and _GRAPH.search(source)}
    return with_callers({*direct, *map(short_name, direct)}, macros) if direct else set()


def reads_graph(code: str, readers: set[str]) -> bool:
    is_direct = "graph" in code and _GRAPH.search(code)
    return bool(is_direct) or calls_any(code, readers)


def calls_any(code: str, names: set[str]) -> bool:
    return bool(names) and not names.isdisjoint(_CALLED.findall(code))
