"""The project's properties files, and where each entry stands in them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from dbt_contracts_gen.dbt_project.layout import DbtProject
from dbt_contracts_gen.generation.merge.format_1 import record_in, without_record
from dbt_contracts_gen.generation.merge.record import Key, Record, digest_of, read_records, renamed
from dbt_contracts_gen.generation.merge.statements import (
    ENTRY,
    IDENTITY,
    Place,
    statements,
    walk,
    without,
)
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.system.files import FileTree
from dbt_contracts_gen.system.text import readable
from dbt_contracts_gen.yamlio.data import Entry, children
from dbt_contracts_gen.yamlio.splice.document import Document

SECTIONS = ("groups", "sources", "models", "exposures")

_MARK = "meta.data_contract"
_NAME = re.compile(r"""name["']?\s*:\s*(?:#.*\n\s*)*(?:[&!]\S+\s+)?["']?([^"',}#\r\n]*)""")
_ALWAYS_READ = re.compile(
    r"""(?:dcg|groups|snapshots)["']?\s*:|name["']?\s*:\s*(?:#.*\n\s*)*[*|>]"""
)


@dataclass(frozen=True)
class Found:
    entry: Entry
    at: Location
    filed: Record | None = None

    @cached_property
    def record(self) -> Record | None:
        """It has both kinds if an earlier release has run since the file was written."""
        inside = record_in(self.entry, self.at)
        if not (inside and self.filed):
            return inside or self.filed
        old, new = self.filed.wrote, inside.wrote
        wrote = {place: {**old.get(place, {}), **new.get(place, {})} for place in {**old, **new}}
        return replace(inside, wrote=wrote)

    @cached_property
    def users_part(self) -> dict[Place, Entry]:
        return users_part(self.entry, self.record)


def users_part(entry: Entry, record: Record | None) -> dict[Place, Entry]:
    """Each node that holds something hand-written, with only that and its name."""
    owned, name = record.wrote if record else {}, str(entry.get("name"))
    parts: dict[Place, Entry] = {}
    for place, node in walk(without_record(entry)):
        labels = owned.get(place, ())
        if place != ENTRY and node.keys() <= owned.get(place, {}).keys():
            continue  # most columns have only plain keys, and all of them ours
        found = statements(node, place.test_prefix(name))
        if place == ENTRY or any(label not in labels for label in found):
            ours = [found[k] for k in found if k in labels and k not in IDENTITY]
            parts.setdefault(place, without(node, ours))
    return parts


class Properties:
    """Loads only the files that can matter, so that a fault in another never stops us."""

    def __init__(self, tree: FileTree, project: DbtProject) -> None:
        self.documents: dict[str, Document] = {}
        self.entries: dict[Key, Found] = {}
        self.layout = project
        self._tree = tree
        self._unread: dict[str, set[str]] = {}
        self.filed = dict(read_records(tree))
        ours = {key[1] for key in self.filed}
        for path in project.files(tree, project.all_paths, ".yml", ".yaml"):
            content = tree.read(path) or b""
            text = readable(content)
            if " dcg:" in text or _ALWAYS_READ.search(text):
                self.load(path)
            else:
                self._unread[path] = {name.strip() for name in _NAME.findall(text)}
        self.load_mentions(ours)
        if orphans := sorted(
            key for key in self.filed.keys() - self.entries.keys() if key[0] == "models"
        ):
            self._follow_renames(orphans)

    def _follow_renames(self, orphans: list[Key]) -> None:
        """An entry with no record is known by the name of the contract that we wrote in it."""
        self.load_containing("data_contract")
        for key, found in [item for item in self.entries.items() if not item[1].record]:
            marks = {
                (p, digest_of(_MARK, s))
                for p, n in walk(found.entry)
                if (s := statements(n).get(_MARK))
            }
            same = [
                k
                for k in orphans
                if any(self.filed[k].wrote.get(p, {}).get(_MARK) == d for p, d in marks)
            ]
            if len(same) == 1:
                orphans.remove(same[0])
                self.entries[key] = Found(
                    found.entry, found.at, renamed(self.filed[same[0]], same[0][1], key[1])
                )

    def load_mentions(self, names: Collection[str]) -> None:
        for path in [path for path, found in self._unread.items() if not found.isdisjoint(names)]:
            self.load(path)

    def load_containing(self, word: str) -> None:
        for path in list(self._unread):
            if word.encode() in (self._tree.read(path) or b""):
                self.load(path)

    def load(self, path: str) -> Document | None:
        if path in self.documents or (content := self._tree.read(path)) is None:
            return self.documents.get(path)
        self._unread.pop(path, None)
        document = self.documents[path] = Document(path, content)
        for key, entry, at in _entries(document):
            found = Found(entry, at, self.filed.get(key))
            if (other := self.entries.get(key)) is None or self._is_our_source(key, found):
                self.entries[key] = found
            elif not _is_source(key):  # the tables of one source may be spread over files
                cause = f"`{'.'.join(key[1:])}` is also described in {other.at.file}"
                raise DcgError(cause, "join the two entries; dbt allows only one", found.at)
        return document

    def _is_our_source(self, key: Key, found: Found) -> bool:
        """Of the entries that one source has in several files, whether this is the one we wrote."""
        tables = ((*key, str(table.get("name"))) for table in children(found.entry, "tables"))
        return (
            _is_source(key)
            and bool(found.record)
            and (not found.filed or any(table in self.filed for table in tables))
        )

    def records(self) -> list[Record]:
        return [found.record for found in self.entries.values() if found.record]

    def names(self, section: str) -> set[str]:
        data = (doc.data for doc in self.documents.values() if isinstance(doc.data, dict))
        return {str(entry.get("name")) for one in data for entry in children(one, section)}


def _is_source(key: Key) -> bool:
    return key[0] == "sources" and len(key) == 2


def _entries(document: Document) -> Iterator[tuple[Key, Entry, Location]]:
    for section in SECTIONS if isinstance(document.data, dict) else ():
        for entry in children(document.data, section):
            if "name" not in entry:
                continue
            name = str(entry["name"])
            at = Location(document.path, (section, ("name", name)))
            yield (section, name), entry, at
            for table in children(entry, "tables"):
                inner = str(table.get("name"))
                yield (section, name, inner), table, at.child("tables", ("name", inner))
