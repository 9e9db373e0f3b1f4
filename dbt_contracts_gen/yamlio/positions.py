"""Lines and columns for the few locations that get reported."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import yaml
from msgspec import Struct, field

from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.location import Location, Step
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.system.files import FileTree, read_text
from dbt_contracts_gen.yamlio.loading import MAX_DEPTH, events


class _Place(Struct):
    line: int
    column: int
    text: str | None = None
    children: "dict[str | int, _Place]" = field(default_factory=dict)

    def step(self, step: Step) -> "_Place | None":
        if not isinstance(step, tuple):
            return self.children.get(step)
        key, text = step
        items = self.children.values()
        return next((i for i in items if key in i.children and i.children[key].text == text), None)


class Locator:
    """Points at the deepest part of a location's path that the file has."""

    def __init__(self, tree: FileTree) -> None:
        self._tree = tree
        self._roots: dict[str, _Place | None] = {}

    def locate(self, location: Location) -> Location:
        if location.line or not location.path:
            return location
        if location.file not in self._roots:
            self._roots[location.file] = self._load(location.file)
        place = self._roots[location.file]
        if place is None:
            return location
        for step in location.path:
            if (inner := place.step(step)) is None:
                break
            place = inner
        return replace(location, line=place.line, column=place.column)

    def findings(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        return tuple(
            replace(finding, location=self.locate(finding.location))
            if finding.location
            else finding
            for finding in findings
        )

    def _load(self, file: str) -> _Place | None:
        try:
            stream = events(read_text(self._tree, file) or "")
            first = next((event for event in stream if isinstance(event, yaml.NodeEvent)), None)
            return _place(first, stream, {}, 0) if first else None
        except (DcgError, yaml.YAMLError, RecursionError):
            return None


@contextmanager
def located_errors(tree: FileTree) -> Iterator[None]:
    """Give a line to any error that leaves the block."""
    try:
        yield
    except DcgError as error:
        if error.at:
            error.at = Locator(tree).locate(error.at)
        raise


def _place(event: Any, stream: Iterator[Any], anchors: dict[str, _Place], depth: int) -> _Place:
    if depth > MAX_DEPTH:
        raise RecursionError
    mark = event.start_mark
    place = _Place(mark.line + 1, mark.column + 1, getattr(event, "value", None))
    if isinstance(event, yaml.AliasEvent):
        anchored = anchors.get(event.anchor or "", place)
        return replace(anchored, line=place.line, column=place.column)
    if isinstance(event, yaml.CollectionStartEvent):
        for inner in stream:
            if isinstance(inner, yaml.CollectionEndEvent):
                break
            child = _place(inner, stream, anchors, depth + 1)
            if isinstance(event, yaml.SequenceStartEvent):
                place.children[len(place.children)] = child
                continue
            value = _place(next(stream), stream, anchors, depth + 1)
            if child.text == "<<":
                place.children = value.children | place.children
            # A mapping's entry is reported at its key.
            place.children[child.text or ""] = replace(value, line=child.line, column=child.column)
    if event.anchor:
        anchors[event.anchor] = place
    return place
