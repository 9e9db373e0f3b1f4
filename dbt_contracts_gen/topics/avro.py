"""Avro's schema resolution, as the specification and the registries apply it."""

from collections.abc import Iterator

from dbt_contracts_gen.model.promises import ITEMS, ColumnPath
from dbt_contracts_gen.model.wire import AvroField, AvroType, Obstacle

_READ_AS = {
    "int": ("long", "float", "double"),
    "long": ("float", "double"),
    "float": ("double",),
    "string": ("bytes",),
    "bytes": ("string",),
}


def avro_obstacles(reader: AvroType, writer: AvroType) -> list[Obstacle]:
    return list(_Resolution().obstacles(reader, writer, ()))


def written_field(field: AvroField, writer: AvroType) -> AvroField | None:
    """The writer's field that a reader's field takes its values from."""
    by_name = {other.name: other for other in writer.fields}
    return next((by_name[name] for name in (field.name, *field.aliases) if name in by_name), None)


def matches(reader: AvroType, writer: AvroType) -> bool:
    """Whether the two are of a kind, whatever they hold."""
    if reader.kind != writer.kind:
        return reader.kind in _READ_AS.get(writer.kind, ())
    return reader.name == writer.name or writer.full_name in reader.aliases


class _Resolution:
    def __init__(self) -> None:
        # A pair of records that is still being compared counts as readable, which ends recursion.
        self._known: dict[tuple[AvroType, AvroType], list[Obstacle]] = {}

    def obstacles(self, reader: AvroType, writer: AvroType, path: ColumnPath) -> Iterator[Obstacle]:
        for written in writer.branches:
            candidates = [branch for branch in reader.branches if matches(branch, written)]
            attempts = [self._within(branch, written, path) for branch in candidates]
            if not attempts:
                problem = f"{{writer}} writes {written}, and {{reader}} reads only {reader}"
                yield Obstacle(path, problem, reader.at, written.at)
            elif all(attempts):
                yield from attempts[0]

    def _within(self, reader: AvroType, writer: AvroType, path: ColumnPath) -> list[Obstacle]:
        if (reader, writer) not in self._known:
            self._known[reader, writer] = []
            self._known[reader, writer] = list(dict.fromkeys(self._parts(reader, writer, path)))
        return self._known[reader, writer]

    def _parts(self, reader: AvroType, writer: AvroType, path: ColumnPath) -> Iterator[Obstacle]:
        if reader.parts:
            yield from self.obstacles(reader.parts[0], writer.parts[0], (*path, ITEMS))
        if reader.size != writer.size:
            problem = f"{{writer}} writes {writer.size} bytes, and {{reader}} reads {reader.size}"
            yield Obstacle(path, problem, reader.at, writer.at)
        unknown = [symbol for symbol in writer.symbols if symbol not in reader.symbols]
        if unknown and reader.kind == "enum" and not reader.has_default_symbol:
            symbols = ", ".join(unknown)
            problem = f"{{writer}} writes {symbols}; {{reader}} has no such symbol and no default"
            yield Obstacle(path, problem, reader.at, writer.at)
        for field in reader.fields:
            if source := written_field(field, writer):
                yield from self.obstacles(field.type, source.type, (*path, field.name))
            elif not field.has_default:
                problem = "{writer} does not write it, and {reader} has no default for it"
                yield Obstacle((*path, field.name), problem, field.at, writer.at.child("fields"))
