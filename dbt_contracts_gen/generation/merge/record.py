"""`meta.dcg`: which statements of an entry we wrote. docs/generate.md describes the format."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from msgspec import Struct, field

from dbt_contracts_gen.generation.merge.statements import Place, Statement, statements
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.yamlio.data import Entry

FORMAT = 1
_ALL = "all"  # the same columns as `name`
_SCOPE = re.compile(r"(?:entry|v(?P<version>.+?)|(?=columns))(?P<columns>\.?columns)?")

Ownership = Mapping[Place, Collection[str]]


class Record(Struct, frozen=True):
    contracts: tuple[str, ...] = ()
    adapter: str | None = None
    dbt: str | None = None  # the release whose syntax it is in
    # Of what we wrote, to notice a hand edit: that of the descriptions, a dash, that of the rest.
    checksum: str = ""
    wrote: Ownership = field(default_factory=dict)

    def as_data(self) -> Entry:
        data = {
            "format": FORMAT,
            # dbt renders meta, so a brace in a file's name must not read as Jinja.
            "contracts": [path.replace("%", "%25").replace("{", "%7B") for path in self.contracts],
            "adapter": self.adapter,
            "dbt": self.dbt,
            "checksum": self.checksum,
            "wrote": _wrote_as_data(self.wrote),
        }
        return {key: value for key, value in data.items() if value}


def _wrote_as_data(wrote: Ownership) -> Entry:
    data: Entry = {}
    for place, labels in wrote.items():
        version = f"v{place.version}" if place.version else ""
        if not labels:
            continue
        if place.column is None:
            data[version or "entry"] = list(labels)
            continue
        columns_by_label = data.setdefault(f"{version}.columns".lstrip("."), {})
        for label in labels:
            columns_by_label.setdefault(label, []).append(place.column)
    for scope in data.values():
        if isinstance(scope, dict):
            names = scope.get("name", [])
            same = [label for label in scope if label != "name" and scope[label] == names]
            scope.update(dict.fromkeys(same, _ALL))
    return data


def find_record(entry: Entry) -> Statement | None:
    """Before dbt 1.10 a group has no meta, so there the record is a key of its owner."""
    found = statements({key: entry[key] for key in ("config", "meta", "owner") if key in entry})
    return found.get("meta.dcg") or found.get("owner.dcg")


def read_record(entry: Entry, at: Location) -> Record | None:
    statement = find_record(entry)
    if statement is None:
        return None
    data, at = statement.value, at.child(*statement.path)
    number = data.get("format") if isinstance(data, dict) else None
    if isinstance(number, int) and number > FORMAT:
        raise DcgError("a newer dcg wrote this entry", "upgrade dbt-contracts-gen", at)
    try:
        if number != FORMAT:
            raise ValueError
        return Record(
            tuple(p.replace("%7B", "{").replace("%25", "%") for p in _texts(data, "contracts")),
            adapter=str(data.get("adapter", "")) or None,
            dbt=str(data.get("dbt", "")) or None,
            checksum=str(data.get("checksum", "")),
            wrote=_wrote_from_data(data.get("wrote") or {}),
        )
    except (AttributeError, TypeError, ValueError):
        fix = "restore the `dcg` block from git, or delete it to make the whole entry yours"
        raise DcgError("the record of what dcg wrote here is damaged", fix, at) from None


def _wrote_from_data(data: Entry) -> Ownership:
    wrote: dict[Place, set[str]] = defaultdict(set)
    for scope, content in data.items():
        if not (match := _SCOPE.fullmatch(scope)):
            raise ValueError
        if not match["columns"]:
            wrote[Place(match["version"])].update(_texts(data, scope))
            continue
        for label, columns in content.items():
            for column in _texts(content, "name" if columns == _ALL else label):
                wrote[Place(match["version"], column)].add(label)
    return dict(wrote)


def _texts(data: Entry, key: str) -> list[str]:
    items: Any = data.get(key, [])
    if not isinstance(items, list):
        raise TypeError
    return [str(item) for item in items]
