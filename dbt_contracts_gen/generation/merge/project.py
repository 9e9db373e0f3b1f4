"""Merge every wanted entry into the file that holds it, and clear out those that are not wanted."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from typing import Any

from msgspec import Struct, field

from dbt_contracts_gen.generation.lowered import Target
from dbt_contracts_gen.generation.merge.entry import Wanted, merge_entry
from dbt_contracts_gen.generation.merge.equal_tests import StandIn
from dbt_contracts_gen.generation.merge.format_1 import without_record
from dbt_contracts_gen.generation.merge.properties import SECTIONS, Found, Properties
from dbt_contracts_gen.generation.merge.record import Key, Record, record_file, record_text
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.sql.refs import refs_in_text
from dbt_contracts_gen.system.pending import PendingTree
from dbt_contracts_gen.system.text import readable
from dbt_contracts_gen.yamlio.data import Entry, children
from dbt_contracts_gen.yamlio.splice.values import same
from dbt_contracts_gen.yamlio.splice.writer import Writer

_HEADER = "# Written by `dcg generate` from {}. Lines that you add are kept.\n"
ANY_HEADER = re.compile(r"# (Written by `dcg generate` from|`dcg generate` keeps up what) .*\.")


class Placed(Struct, frozen=True):
    wanted: Wanted
    home: str  # the file for it, if no file has it yet


class PropertiesMerge(Struct):
    pending: PendingTree
    properties: Properties
    target: Target
    upgrade: bool  # also rewrite the entries that differ only in being of format 1
    findings: list[Finding] = field(default_factory=list)
    stand_ins: dict[str, StandIn] = field(default_factory=dict)
    _edits: dict[str, dict[Key, Entry | None]] = field(default_factory=lambda: defaultdict(dict))

    @property
    def edited(self) -> list[Key]:
        return [key for edits in self._edits.values() for key in edits]

    def merge(self, wanted: Mapping[Key, Placed]) -> None:
        for key, placed in wanted.items():
            found = self.properties.entries.get(key)
            if found and not found.record and key[0] != "models" and len(key) == 2:
                continue  # a source, group or exposure of the user's own stays as it is
            source = self.properties.entries.get(key[:2]) if len(key) == 3 else None
            home = source.at.file if source else placed.home
            self._merge_one(key, found, placed.wanted, home)

    def clear_out(self, wanted: Collection[Key], read_code: Callable[[], str]) -> None:
        """Remove what we wrote for contracts that are gone."""
        stale = {k: f for k, f in self.properties.entries.items() if f.record and k not in wanted}
        for key, found in stale.items():
            if key[0] != "groups" and (key[0] != "sources" or len(key) == 3):
                self._merge_one(key, found, None, found.at.file)
        for key in self.properties.filed.keys() - self.properties.entries.keys() - set(wanted):
            self.pending.delete(record_file(key))
        if not stale:
            return
        self.write()
        code = read_code()
        for key, found in stale.items():
            edits = self._edits[found.at.file]
            if key[0] == "groups" and not _is_group_used(key[1], code):
                self._merge_one(key, found, None, found.at.file)
            elif len(key) == 3 and edits[key] is None and _is_table_used(key, code):
                edits[key] = {"name": found.entry["name"]}
        for key, found in stale.items():
            if key[0] == "sources" and len(key) == 2:
                self._clear_out_source(key, found)

    def _clear_out_source(self, key: Key, found: Found) -> None:
        edits = self._edits[found.at.file]
        tables = children(found.entry, "tables")
        if any(edits.get((*key, str(table.get("name"))), table) for table in tables):
            edits[key] = without_record(found.entry)  # its tables still need its schema
            self.pending.delete(record_file(key))
        else:
            bare = {k: v for k, v in found.entry.items() if k != "tables"}
            self._merge_one(key, Found(bare, found.at, found.filed), None, found.at.file)

    def _merge_one(self, key: Key, found: Found | None, wanted: Wanted | None, home: str) -> None:
        at = found.at if found else Location(home)
        entry, record = (found.entry, found.record) if found else (None, None)
        merged = merge_entry(found, wanted, self.target, at)
        self.findings += merged.findings
        self.stand_ins |= merged.stand_ins
        is_old = entry and record and record.is_in_yaml and merged.record and not self.upgrade
        if is_old and entry and same(without_record(entry), merged.entry):
            return
        if not same(entry, merged.entry):
            self._edits[at.file][key] = merged.entry
        self._file(key, merged.record)

    def _file(self, key: Key, record: Record | None) -> None:
        path = record_file(key)
        if record is None:
            self.pending.delete(path)
        elif (
            readable(self.pending.read(path)).split() != (text := record_text(key, record)).split()
        ):
            self.pending.write(path, text)

    def write(self) -> None:
        for path, edits in self._edits.items():
            if edits:
                self._write_file(path, edits)

    def _origin(self, edits: dict[Key, Entry | None]) -> str:
        """Contract files come and go with a model's versions, so the header names none."""
        is_exposures = all(key[0] == "exposures" for key in edits)
        return "the consumers' files" if is_exposures else "the data contracts"

    def _write_file(self, path: str, edits: dict[Key, Entry | None]) -> None:
        document = self.properties.load(path)
        if document is None:
            header = _HEADER.format(self._origin(edits))
            self.pending.write(path, header + Writer().document(_edited({"version": 2}, edits)))
            return
        if not isinstance(document.data, dict | None):
            cause = "dcg needs this file for properties, but it is not a YAML mapping"
            raise DcgError(cause, "rename the file", Location(path))
        data = _edited(document.data or {"version": 2}, edits)
        if data.keys() <= {"version"} and not document.has_comments(besides=ANY_HEADER):
            self.pending.delete(path)
            return
        first = self.properties.entries.get(next(iter(edits)))
        at = first.at if first else None
        self.pending.write(path, document.with_data(data or {"version": 2}, at))


def _edited(data: Entry, edits: dict[Key, Entry | None]) -> Entry:
    data = dict(data)
    for section in SECTIONS:
        own = {key[1]: new for key, new in edits.items() if key[0] == section and len(key) == 2}
        tables: dict[str, dict[str, Entry | None]] = defaultdict(dict)
        for key, new in edits.items():
            if key[0] == section and len(key) == 3:
                tables[key[1]][key[2]] = new
        if own or tables:
            _edit_list(data, section, own)
        for index, entry in enumerate(data.get(section, ()) if tables else ()):
            if isinstance(entry, dict) and str(entry.get("name")) in tables:
                data[section][index] = entry = dict(entry)
                _edit_list(entry, "tables", tables.pop(str(entry["name"])))
    return data


def _edit_list(holder: Entry, key: str, edits: dict[str, Entry | None]) -> None:
    edits = dict(edits)
    present: list[Any] = holder[key] if isinstance(holder.get(key), list) else []
    items = [edits.pop(str(i.get("name")), i) if isinstance(i, dict) else i for i in present]
    holder[key] = [item for item in (*items, *edits.values()) if item is not None]
    if not holder[key]:
        del holder[key]


def _is_group_used(name: str, code: str) -> bool:
    return bool(re.search(rf"""group["']?\s*[:=]\s*["']?{re.escape(name)}\b""", code))


def _is_table_used(key: Key, code: str) -> bool:
    return any(ref.is_source and ref.names == key[1:] for ref in refs_in_text(code))
