"""What one commit of the hub holds. It is other people's text, so it is read only as data."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from dbt_contracts_gen.generation.merge.record import short_digest
from dbt_contracts_gen.governance.consumers import read_of
from dbt_contracts_gen.hub import layout
from dbt_contracts_gen.hub.layout import HUB_FILE, HubFile, HubRead, ProjectFile, Table, TablesFile
from dbt_contracts_gen.hub.releases import read_release
from dbt_contracts_gen.impact.subscribers import Crossing
from dbt_contracts_gen.model.consumer import HUB, Consumer, Read
from dbt_contracts_gen.model.contract import Contract
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.model.usage import ANY_COLUMN, Hit, Usage, UsageReader
from dbt_contracts_gen.system.files import read_text
from dbt_contracts_gen.system.git_snapshot import Snapshot
from dbt_contracts_gen.yamlio.data import as_mapping
from dbt_contracts_gen.yamlio.loading import load_yaml
from dbt_contracts_gen.yamlio.positions import located_errors
from dbt_contracts_gen.yamlio.structs import convert

S = TypeVar("S", bound=Struct)
_HITS = msgspec.json.Decoder(dict[str, Hit])
_MEND = "ask the project that owns the file to run `dcg hub publish`, or revert it in the hub"


class _Formatted(Struct):
    format: int


class _UsageByColumn(Struct):
    readers: dict[str, UsageReader] = {}
    whole: dict[str, Hit] = {}
    columns: dict[str, msgspec.Raw] = {}


class HubApproval(NamedTuple):
    subscriber: str
    producer: str
    subject: str  # a fingerprint, or a version that may retire
    reason: str
    author: str
    file: str
    readers: dict[str, str]


class Contents:
    def __init__(self, tree: Snapshot) -> None:
        self.tree = tree
        self.projects = list(
            filter(layout.PROJECT_NAME.fullmatch, tree.folders_in(layout.PROJECTS))
        )
        self._decoded: dict[tuple[str, type], Struct | None] = {}
        self._subscribers: dict[tuple[str, str | None], list[Consumer]] = {}
        self._entries: dict[Location | None, HubRead] = {}

    @cached_property
    def hub_file(self) -> HubFile | None:
        """None for a repository that nothing was published to yet."""
        with self.shown_as_hub():
            at, text = Location(HUB_FILE), read_text(self.tree, HUB_FILE)
            if text is None and self.projects:
                fix = "check that `hub` names the right repository, or restore the file"
                raise DcgError("the hub has lost this file, which says its format", fix, at)
            data = None if text is None else as_mapping(load_yaml(text, HUB_FILE))
            _refuse_other_format((data or {}).get("format", layout.FORMAT), at.child("format"))
            return None if data is None else convert(data, HubFile, at)

    def profile(self, project: str) -> ProjectFile | None:
        return self.decoded(layout.project_file(project), ProjectFile)

    def tables(self, project: str) -> TablesFile:
        return self.decoded(layout.tables_file(project), TablesFile) or TablesFile()

    def contract_text(self, project: str, table: Table) -> bytes:
        path = layout.contract_file(project, table)
        if (data := self.tree.read(path)) is None:
            raise DcgError("the hub has lost this file", _MEND, Location(HUB + path))
        return data

    def contract(self, project: str, table: Table) -> Contract:
        """With that table alone."""
        path = HUB + layout.contract_file(project, table)
        return read_release(
            self.contract_text(project, table), path, table.name, table.version, table
        )

    def reads(self, subscriber: str, producer: str) -> tuple[HubRead, ...]:
        found = self.decoded(layout.reads_file(subscriber, producer), layout.ReadsFile)
        return found.reads if found else ()

    def producers(self, *subscribers: str) -> list[tuple[str, str]]:
        """Each of these projects, with each that it reads."""
        files = dict.fromkeys(self.tree.files_under(*map(layout.reads_folder, subscribers)))
        pairs = ((file.split("/")[1], file.split("/")[-1].removesuffix(".json")) for file in files)
        named = (pair for pair in pairs if layout.PROJECT_NAME.fullmatch(pair[1]))
        return [pair for pair in named if layout.reads_file(*pair) in files and len(set(pair)) > 1]

    def subscribers(self, project: str, model: str | None = None) -> Sequence[Consumer]:
        """With `model`, only those of that table, and only their reads of it."""
        if (project, model) not in self._subscribers:
            self.tree.load(self._about_subscribers(project))
            self._subscribers[project, model] = [
                self.subscriber(name, project, model)
                for name in self._readers.get(project, ())
                if any(model in (None, read.model) for read in self.reads(name, project))
            ]
        return self._subscribers[project, model]

    def load(self, crossings: Iterable[Crossing]) -> None:
        """All that the next step of a trace reads, with one run of git."""
        files = []
        for project, subscriber, read, *_ in crossings:
            files.append(layout.usage_file(subscriber.name, project, self.entry(read)))
            files += self._about_subscribers(subscriber.name)
        self.tree.load(files)

    @cached_property
    def _readers(self) -> dict[str, list[str]]:
        """The projects that have a file of reads for each project."""
        found: dict[str, list[str]] = {}
        for subscriber, producer in self.producers(*self.projects):
            found.setdefault(producer, []).append(subscriber)
        return found

    def _about_subscribers(self, project: str) -> Iterator[str]:
        for name in self._readers.get(project, ()):
            yield from (layout.reads_file(name, project), layout.project_file(name))

    def subscriber(self, name: str, project: str, model: str | None = None) -> Consumer:
        file, profile = HUB + layout.reads_file(name, project), self.profile(name)
        reads = []
        for index, entry in enumerate(self.reads(name, project)):
            if model not in (None, entry.model):
                continue
            at = Location(file, ("reads", index))
            self._entries[at] = entry
            # A source names one table, so it stays on that version whichever becomes the latest.
            table = None if entry.version else self.tables(project).find(entry.model, None)
            version = entry.version or (table and table.version) or "1"
            reads.append(read_of(replace(entry, version=version), at))
            if entry.follows_latest:
                reads.append(replace(reads[-1], version=None))
        return Consumer(
            name,
            profile.team if profile else name,
            profile.contact if profile else None,
            tuple(reads),
            file=file,
            in_hub=True,
        )

    def entry(self, read: Read) -> HubRead:
        """A subscriber's read as its file has it."""
        return self._entries[read.location]

    def usage(
        self, project: str, subscriber: Consumer, read: Read, columns: Iterable[str] | None = None
    ) -> Usage:
        """A trace asks for few `columns`, and the others are most of the file."""
        path = layout.usage_file(subscriber.name, project, self.entry(read))
        found = self.decoded(path, _UsageByColumn) or _UsageByColumn()
        names = found.columns if columns is None else found.columns.keys() & {*columns, ANY_COLUMN}
        with _refused_if_damaged(HUB + path):
            hits = {name: _HITS.decode(found.columns[name]) for name in names}
        return Usage(readers=found.readers, whole=found.whole, columns=hits)

    def readers_in(self, subscriber: str) -> dict[str, str]:
        """Each of its own that reads another project, with a digest of which columns reach it."""
        files = self.tree.files_under(layout.usage_folder(subscriber))
        self.tree.load(files)
        read: dict[str, list[str]] = {}
        for file in files:
            usage = self.decoded(file, Usage) or Usage()
            for column, hits in (("", usage.whole), *sorted(usage.columns.items())):
                for name in hits:
                    read.setdefault(name, []).append(f"{file} {column}")
        return {name: short_digest(read[name]) for name in sorted(read)}

    def approvals(self, producer: str | None = None) -> list[HubApproval]:
        """Who gave one is known from its folder alone, whatever the file says."""
        below = f"/{producer}" if producer else ""
        folders = (layout.approvals_folder(name) + below for name in self.projects)
        files = [file for file in self.tree.files_under(*folders) if file.endswith(".json")]
        self.tree.load(files)
        return list(self._approvals(files))

    def _approvals(self, files: Iterable[str]) -> Iterator[HubApproval]:
        for file in files:
            _, subscriber, _, *rest = file.removesuffix(".json").split("/")
            if len(rest) == 2 and (found := self.decoded(file, layout.ApprovalFile)):
                said = found.reason, found.author, file, found.readers
                yield HubApproval(subscriber, rest[0], rest[1], *said)

    def decoded(self, path: str, kind: type[S]) -> S | None:
        if (path, kind) not in self._decoded:
            with self.shown_as_hub():
                data = self.tree.read(path)
            self._decoded[path, kind] = None if data is None else _decode(data, kind, HUB + path)
        found = self._decoded[path, kind]
        return found if isinstance(found, kind) else None

    @contextmanager
    def shown_as_hub(self) -> Iterator[None]:
        """So that nobody looks for the file in their own repository."""
        try:
            with located_errors(self.tree):
                yield
        except DcgError as error:
            if error.at and not error.at.file.startswith(HUB):
                error.at = replace(error.at, file=HUB + error.at.file)
            raise


def _decode(data: bytes, kind: type[S], file: str) -> S:
    with _refused_if_damaged(file):
        _refuse_other_format(msgspec.json.decode(data, type=_Formatted).format, Location(file))
        return msgspec.json.decode(data, type=kind)


@contextmanager
def _refused_if_damaged(file: str) -> Iterator[None]:
    try:
        yield
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise DcgError(f"the file is damaged: {error}", _MEND, Location(file)) from None


def _refuse_other_format(found: object, at: Location) -> None:
    if found != layout.FORMAT:
        cause = f"this release reads format {layout.FORMAT} of the hub, and not `{found}`"
        raise DcgError(cause, "upgrade dbt-contracts-gen", at)
