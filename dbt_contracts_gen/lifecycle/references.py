"""Who refers to a model, found in the project's text without running dbt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.contracts.editing import editing, node_at
from dbt_contracts_gen.generation.merge.facts import stem_of
from dbt_contracts_gen.generation.merge.statements import statements, walk
from dbt_contracts_gen.governance.consumers import read_consumers
from dbt_contracts_gen.lifecycle.family import Family, Project, encoded
from dbt_contracts_gen.lifecycle.reconciliation import is_reconciliation
from dbt_contracts_gen.model.consumer import Consumer
from dbt_contracts_gen.model.location import Location, Step
from dbt_contracts_gen.model.semver import dbt_version
from dbt_contracts_gen.sql.calls import Call, calls_in_code, calls_in_file
from dbt_contracts_gen.system.pending import PendingTree


class Use(Struct, frozen=True):
    """A `ref()` that someone wrote, or a read that a consumer declares."""

    model: str
    pinned: str | None
    kind: str  # model, test, exposure, consumer, ...
    name: str
    at: Location
    text: str | None  # where its use of columns would show; None if that is not said anywhere

    def __str__(self) -> str:
        return f"{self.kind} {self.name} ({self.at})"

    def reads(self, family: Family, number: str) -> bool:
        return (self.pinned or family.latest.number) == number


@dataclass(frozen=True)
class References:
    project: Project

    def to(self, model: str) -> list[Use]:
        return self._by_model.get(model, [])

    def pin(self, pending: PendingTree, uses: list[Use], number: str) -> None:
        """Edit just the `ref()` calls, and the `version` of a consumer's read."""
        for use in uses:
            path = use.at.file
            if use.kind == "consumer":
                with editing(pending, path) as data:
                    reads, index = node_at(data, use.at.path[:-1]), use.at.path[-1]
                    read = reads[index] if isinstance(reads[index], dict) else {"model": use.model}
                    version = int(number) if number.isdecimal() else number
                    reads[index] = (
                        {"model": read["model"], "version": None} | read | {"version": version}
                    )
            elif use.at.path:
                with editing(pending, path) as data:
                    holder, key = node_at(data, use.at.path[:-1]), use.at.path[-1]
                    holder[key] = self._pinned(holder[key], _refs_in_yaml(holder[key]), use, number)
            else:
                code = Project(pending, self.project.settings).text(path)
                edited = self._pinned(code, calls_in_file(path, code, "ref"), use, number)
                pending.write(path, encoded(edited))

    def _pinned(self, text: str, calls: list[Call], use: Use, number: str) -> str:
        for call in reversed(calls):
            if self._target(call) == (use.model, use.pinned):
                text = _with_version(text, call, number)
        return text

    def parents_of(self, path: str) -> set[str]:
        calls = calls_in_file(path, self.project.text(path), "ref")
        return {target[0] for target in map(self._target, calls) if target}

    @cached_property
    def _by_model(self) -> dict[str, list[Use]]:
        consumers = read_consumers(self.project.tree, self.project.settings)
        found: dict[str, list[Use]] = {}
        for use in (*self._in_code(), *self._in_properties(), *_declared(consumers)):
            found.setdefault(use.model, []).append(use)
        return found

    def _in_code(self) -> Iterator[Use]:
        layout = self.project.survey.project
        folders = {
            "model": layout.model_paths,
            "snapshot": layout.snapshot_paths,
            "test": layout.test_paths,
            "analysis": layout.analysis_paths,
            "macro": layout.macro_paths,
        }
        for kind, paths in folders.items():
            for path in layout.files(self.project.tree, paths, ".sql", ".py"):
                if is_reconciliation(layout, path) or path.startswith(f"{paths[0]}/dcg/"):
                    continue
                code = self.project.text(path)
                calls = {
                    self._target(call): call for call in calls_in_file(path, code, "ref")[::-1]
                }
                for target, call in calls.items():
                    at = Location(path, line=code.count("\n", 0, call.start) + 1)
                    yield from [Use(*target, kind, stem_of(path), at, code)] if target else ()

    def _in_properties(self) -> Iterator[Use]:
        properties = self.project.survey.properties
        properties.load_containing("ref(")
        generated = set()
        for found in (found for found in properties.entries.values() if found.record):
            owned, name = found.record.wrote if found.record else {}, str(found.entry["name"])
            for place, node in walk(found.entry):
                said = statements(node, place.test_prefix(name))
                generated |= {id(said[k].value) for k in owned.get(place, ()) if k in said}
        for file, document in properties.documents.items():
            sections = document.data.items() if isinstance(document.data, dict) else ()
            for section, entries in sections:
                for index, entry in enumerate(entries if isinstance(entries, list) else ()):
                    if isinstance(entry, dict):
                        at = Location(file, (section, index))
                        yield from self._in_entry(section, entry, at, generated)

    def _in_entry(self, section: str, entry: Any, at: Location, skip: set[int]) -> Iterator[Use]:
        is_test = section in ("models", "sources", "seeds")
        kind = "test of" if is_test else section.removesuffix("s").replace("_", " ")
        for steps, text, holder in _texts(entry, (), entry, skip):
            said = None if section == "exposures" else str(holder if is_test else entry)
            for target in filter(None, map(self._target, _refs_in_yaml(text))):
                yield Use(*target, kind, str(entry.get("name")), at.child(*steps), said)

    def _target(self, call: Call) -> tuple[str, str | None] | None:
        names = [argument.literal for argument in call.arguments if argument.name is None]
        if not names or not names[-1] or names[:-1] not in ([], [self.project.survey.project.name]):
            return None
        version = call.named("v", "version")
        return names[-1], dbt_version(version.literal) if version else None


def _refs_in_yaml(text: str) -> list[Call]:
    starts = [found.start() for found in re.finditer(r"(?<![\w.])ref\s*\(", text)]
    return [calls[0] for start in starts if (calls := calls_in_code(text, "ref", start))]


def _texts(
    value: Any, steps: tuple[Step, ...], holder: Any, skip: set[int]
) -> Iterator[tuple[tuple[Step, ...], str, Any]]:
    if id(value) in skip:
        return
    if isinstance(value, str) and "ref" in value:
        yield steps, value, holder
    elif isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if step not in ("description", "meta"):
                yield from _texts(inner, (*steps, step), value, skip)


def _with_version(text: str, call: Call, number: str) -> str:
    version = number if number.replace(".", "", 1).isdecimal() else repr(number)
    if present := call.named("v", "version"):
        return f"{text[: present.start]}{present.name}={version}{text[present.end :]}"
    end = call.arguments[-1].end
    return f"{text[:end]}, v={version}{text[end:]}"


def _declared(consumers: tuple[Consumer, ...]) -> Iterator[Use]:
    for consumer in consumers:
        for read in consumer.reads:
            columns = None if read.columns is None else " ".join(read.columns)
            at = read.location or Location(consumer.file)
            yield Use(read.model, read.version, "consumer", consumer.name, at, columns)
