"""Where each `ref()` to a model is written, so that it can be shown and pinned."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.contracts.editing import editing, node_at
from dbt_contracts_gen.dbt_project.written_tests import TEST_KEYS
from dbt_contracts_gen.generation.merge.statements import statements, walk
from dbt_contracts_gen.model.impact import CONSUMER
from dbt_contracts_gen.model.location import Location, Step
from dbt_contracts_gen.project.project import Project
from dbt_contracts_gen.sql.refs import Ref, refs_in_file, refs_in_text
from dbt_contracts_gen.system.files import stem_of
from dbt_contracts_gen.system.pending import PendingTree
from dbt_contracts_gen.system.text import encoded, verbatim
from dbt_contracts_gen.yamlio.data import Entry, as_mapping

CODE, MACRO = "code", "macro"


class Use(Struct, frozen=True):
    """A `ref()` that someone wrote, or a read that a consumer declares."""

    model: str
    pinned: str | None
    section: str  # CODE, MACRO, CONSUMER, or a top-level key of dbt's YAML
    name: str  # of the file, or of the entry that holds it
    at: Location
    tested: str | None = None  # for a unit test, its model

    @property
    def is_in_a_test(self) -> bool:
        return any(step in TEST_KEYS for step in self.at.path)


@dataclass(frozen=True)
class References:
    project: Project

    def to(self, model: str) -> list[Use]:
        return [use for use in self._uses if use.model == model]

    @property
    def computed(self) -> Location | None:
        """The first `ref()` whose table only dbt can name."""
        found = ((path, ref) for _, path, refs in self._code for ref in refs)
        places = (
            self._line(path, ref) for path, ref in found if ref.is_computed and not ref.is_source
        )
        return next(places, None)

    def pin(self, pending: PendingTree, uses: Iterable[Use], number: str) -> None:
        """Edit just the `ref()` calls, and the `version` of a consumer's read."""
        for use in dict.fromkeys(uses):
            path = use.at.file
            if use.section == CONSUMER:
                with editing(pending, path) as data:
                    reads, index = node_at(data, use.at.path[:-1]), use.at.path[-1]
                    version = int(number) if number.isdecimal() else number
                    first = {"model": use.model, "version": None}
                    reads[index] = first | reads[index] | {"version": version}
            elif use.at.path:
                with editing(pending, path) as data:
                    holder, key = node_at(data, use.at.path[:-1]), use.at.path[-1]
                    holder[key] = self._pinned(holder[key], refs_in_text(holder[key]), use, number)
            else:
                code = verbatim(pending.read(path))
                edited = self._pinned(code, refs_in_file(path, code), use, number)
                pending.write(path, encoded(edited))

    def _pinned(self, text: str, refs: list[Ref], use: Use, number: str) -> str:
        for ref in reversed(self._own(refs)):
            if (ref.name, ref.version) == (use.model, use.pinned):
                text = ref.pinned(text, number)
        return text

    def _own(self, refs: Iterable[Ref]) -> list[Ref]:
        return [ref for ref in refs if ref.is_to(self.project.layout.name)]

    @cached_property
    def _uses(self) -> list[Use]:
        declared = (
            Use(read.model, read.version, CONSUMER, consumer.name, read.location)
            for consumer in self.project.consumers
            for read in consumer.reads
            if read.location
        )
        return [*self._in_code(), *self._in_properties(), *declared]

    @cached_property
    def _code(self) -> list[tuple[str, str, list[Ref]]]:
        layout, tree = self.project.layout, self.project.tree
        macros = set(layout.files(tree, layout.macro_paths, ".sql"))
        return [
            (MACRO if path in macros else CODE, path, refs_in_file(path, self.project.text(path)))
            for path in layout.files(tree, layout.all_paths, ".sql", ".py")
            if not path.startswith(f"{layout.macro_paths[0]}/dcg/")
        ]

    def _in_code(self) -> Iterator[Use]:
        for section, path, refs in self._code:
            first = {(ref.name, ref.version): ref for ref in reversed(self._own(refs))}
            for target, ref in first.items():
                yield Use(*target, section, stem_of(path), self._line(path, ref))

    def _line(self, path: str, ref: Ref) -> Location:
        return Location(path, line=self.project.text(path).count("\n", 0, ref.start) + 1)

    def _in_properties(self) -> Iterator[Use]:
        properties = self.project.properties
        properties.load_containing("ref(")
        generated = set()
        for found in (found for found in properties.entries.values() if found.record):
            owned, name = found.record.wrote if found.record else {}, str(found.entry["name"])
            for place, node in walk(found.entry):
                said = statements(node, place.test_prefix(name))
                generated |= {id(said[k].value) for k in owned.get(place, ()) if k in said}
        for file, document in properties.documents.items():
            for section, entries in as_mapping(document.data).items():
                for index, entry in enumerate(entries if isinstance(entries, list) else ()):
                    at = Location(file, (section, index))
                    yield from self._in_entry(section, as_mapping(entry), at, generated)

    def _in_entry(self, section: str, entry: Entry, at: Location, skip: set[int]) -> Iterator[Use]:
        tested = str(entry.get("model")) if section == "unit_tests" else None
        for steps, text in _texts(entry, (), skip):
            for ref in self._own(refs_in_text(text)):
                yield Use(
                    ref.name, ref.version, section, str(entry.get("name")), at.child(*steps), tested
                )


def _texts(
    value: Any, steps: tuple[Step, ...], skip: set[int]
) -> Iterator[tuple[tuple[Step, ...], str]]:
    if id(value) in skip:
        return
    if isinstance(value, str) and "ref" in value:
        yield steps, value
    elif isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if step not in ("description", "meta"):
                yield from _texts(inner, (*steps, step), skip)
