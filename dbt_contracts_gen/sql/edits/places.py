"""Where an edit was made: in the model's file, in a macro or in a variable."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any, NamedTuple

from dbt_contracts_gen.model.graph import Graph, Node, NodeKind
from dbt_contracts_gen.sql.answers import Place
from dbt_contracts_gen.sql.edits.comparison import Difference
from dbt_contracts_gen.sql.macros import macros_named
from dbt_contracts_gen.sql.models import Query

_WORD = re.compile(r"\w+|[^\w\s'\"`{}%]")


class EditedLine(NamedTuple):
    place: Place
    old: str  # the lines that it takes the place of
    new: str
    old_lines: range = range(0)


def edited_lines(found: Difference, base: Graph, head: Graph) -> list[EditedLine]:
    before, after = found.before, found.after
    if not (before and after):
        query = before or after
        assert query is not None
        code = query.node.code
        return list(_lines(query.node.file or "", code if before else "", code if after else ""))
    old, new = _text(before.node, base), _text(after.node, head)
    is_unseen = after.node.kind is NodeKind.SEED and not (old and new)
    lines = [] if is_unseen else list(_lines(after.node.file or "", old, new))
    was, now = base.load_macros(), head.load_macros()
    for package, name in _macros_used(after, head):
        source, earlier = now.get(package, {}).get(name, ""), was.get(package, {}).get(name, "")
        if source != earlier:
            path = head.load_entry(f"macro.{package}.{name}").get("original_file_path", "")
            file = path if package == head.project else f"dbt_packages/{package}/{path}"
            lines += _lines(file.replace("\\", "/"), earlier, source)
    if before.rendering and after.rendering:
        read, earlier_read = after.rendering.variables, before.rendering.variables
        for name in (name for name in read if read[name] != earlier_read.get(name, read[name])):
            scoped = head.facts.variables.get(after.node.package)
            steps = (after.node.package,) * (isinstance(scoped, dict) and name in scoped)
            place = Place("dbt_project.yml", keys=("vars", *steps, name))
            lines.append(EditedLine(place, earlier_read[name], read[name]))
    return lines


def _text(node: Node, graph: Graph) -> str:
    is_seed = node.kind is NodeKind.SEED
    return (graph.facts.read_file(node.file or "") or "") if is_seed else node.code


def _macros_used(query: Query, graph: Graph) -> list[tuple[str, str]]:
    if query.rendering:
        return sorted((macro.package, macro.name) for macro in query.rendering.macros)
    macros = graph.load_macros()
    named = set(macros_named(query.node.code, macros))
    return [(p, name) for p in macros for name, source in macros[p].items() if source in named]


def _lines(file: str, old: str, new: str) -> Iterator[EditedLine]:
    was, now = old.splitlines(), new.splitlines()
    plain_old, plain_new = [[" ".join(line.split()) for line in lines] for lines in (was, now)]
    for change, a, b, c, d in SequenceMatcher(None, plain_old, plain_new).get_opcodes():
        is_paired = b - a == d - c
        replaced = "\n".join(was[a:b]) if change != "equal" and not is_paired else ""
        if change == "delete":
            yield EditedLine(
                Place(file, new, min(c + 1, len(now)) or None), replaced, "", range(a + 1, b + 1)
            )
        for at in range(c, d) if change != "equal" else ():
            own = range(a + at - c + 1, a + at - c + 2) if is_paired else range(a + 1, b + 1)
            before = was[own.start - 1] if is_paired else replaced
            yield EditedLine(Place(file, new, at + 1), before, now[at], own)


@lru_cache(maxsize=16)
def _written_lines(rendered: str, code: str) -> dict[int, range]:
    """For each line of rendered SQL, the lines of the code that it may come from."""
    one, other = (
        [" ".join(line.split()) for line in text.split("\n")] for text in (rendered, code)
    )
    return {
        at + 1: range(c + at - a + 1, c + at - a + 2) if b - a == d - c else range(c + 1, d + 1)
        for _, a, b, c, d in SequenceMatcher(None, one, other).get_opcodes()
        for at in range(a, b)
    }


def written_at(node: Any, rendered: str, code: str) -> range:
    """The lines of a model's code that hold a part of its parsed SQL."""
    lines = _written_lines(rendered, code)
    own = {part.meta["line"] for part in node.walk() if "line" in part.meta}
    written = [number for line in own for number in lines.get(line, ())]
    return range(min(written), max(written) + 1) if written else range(0)


def likeliest(lines: list[EditedLine], old: str, new: str, file: str, span: range) -> Place | None:
    """The line whose edit is most like this edit to the rendered SQL.

    `span` is where the piece stands in the model's own file, or stood if it is gone.
    """
    was, now = _words(old), _words(new)
    added, removed, every = now - was, was - now, now | was

    def score(line: EditedLine) -> tuple[bool, float]:
        before, after = _words(line.old), _words(line.new)
        same_edit = (added & (after - before)).total() + (removed & (before - after)).total()
        shown = after if new and line.new else before
        likeness = (every & shown).total() - (shown - every).total() / 4
        numbers = [line.place.line] if new else line.old_lines
        is_near = line.place.file != file or not span or any(number in span for number in numbers)
        has_new = (added & after).total()
        return is_near and bool(same_edit or has_new), 3 * same_edit + has_new + likeness

    return max(lines, key=score).place if lines else None


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text.lower()))
