"""`meta.dcg`: the record of what we wrote, as format 1 kept it inside the entry."""

import re
from collections import defaultdict
from typing import Any

from dbt_contracts_gen.dbt_project.written_tests import BOOKKEEPING, test_parts
from dbt_contracts_gen.generation.merge.record import UNKNOWN, Ownership, Record, digest_of
from dbt_contracts_gen.generation.merge.statements import (
    Place,
    Statement,
    digest,
    statements,
    walk,
    without,
)
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.yamlio.data import Entry

_ALL = "all"  # the same columns as `name`
_SCOPE = re.compile(r"(?:entry|v(?P<version>.+?)|(?=columns))(?P<columns>\.?columns)?")
_Labels = dict[Place, set[str]]


def _find_record(entry: Entry) -> Statement | None:
    """Before dbt 1.10 a group has no meta, so there the record is a key of its owner."""
    found = statements({key: entry[key] for key in ("config", "meta", "owner") if key in entry})
    return found.get("meta.dcg") or found.get("owner.dcg")


def without_record(entry: Entry) -> Entry:
    record = _find_record(entry)
    return without(entry, [record]) if record else entry


def record_in(entry: Entry, at: Location) -> Record | None:
    statement = _find_record(entry)
    if statement is None:
        return None
    data, at = statement.value, at.child(*statement.path)
    number = data.get("format") if isinstance(data, dict) else None
    if isinstance(number, int) and number > 1:
        raise DcgError("a newer dcg wrote this entry", "upgrade dbt-contracts-gen", at)
    try:
        if number != 1:
            raise ValueError
        labels = _labels(data.get("wrote") or {})
        return Record(
            tuple(p.replace("%7B", "{").replace("%25", "%") for p in _texts(data, "contracts")),
            adapter=str(data.get("adapter", "")) or None,
            dbt=str(data.get("dbt", "")) or None,
            wrote=_with_digests(entry, labels, str(data.get("checksum", ""))),
            is_in_yaml=True,
        )
    except (AttributeError, TypeError, ValueError):
        fix = "restore the `dcg` block from git, or delete it to make the whole entry yours"
        raise DcgError("the record of what dcg wrote here is damaged", fix, at) from None


def _with_digests(entry: Entry, labels: _Labels, checksum: str) -> Ownership:
    """The checksum is one digest of the descriptions, a dash, and one of all the rest."""
    wrote = {place: dict.fromkeys(some, UNKNOWN) for place, some in labels.items()}
    present: list[tuple[Place, str, Statement]] = []
    values: tuple[Entry, Entry] = {}, {}
    for place, node in walk(entry):
        for label, statement in statements(node, place.test_prefix(str(entry["name"]))).items():
            was = _label_then(label, statement)
            if was in labels.get(place, ()) or label in labels.get(place, ()):
                wrote[place].pop(was, None)
                present.append((place, label, statement))
                name = f"{place.version} {place.column} {was}"
                values[label != "description"].setdefault(name, _value_then(label, statement))
    parts = zip(checksum.partition("-")[::2], values, strict=True)
    is_unedited = [not checksum or part == digest(some) for part, some in parts]
    for place, label, statement in present:
        is_known = is_unedited[label != "description"]
        wrote[place][label] = digest_of(label, statement) if is_known else UNKNOWN
    return wrote


def _label_then(label: str, statement: Statement) -> str:
    """A test with no name went by a digest of its spelling."""
    if not label.startswith("tests."):
        return label
    return re.sub(r"~[0-9a-f]{6}(?=\+*$)", f"~{digest(statement.value)[:6]}", label)


def _value_then(label: str, statement: Statement) -> Any:
    kind, body = test_parts(statement.value)
    if not label.startswith("tests.") or not isinstance(config := body.get("config"), dict):
        return statement.value
    kept = {key: value for key, value in config.items() if key not in BOOKKEEPING}
    return {kind: {key: value for key, value in (body | {"config": kept}).items() if value}}


def _labels(data: Entry) -> _Labels:
    wrote: _Labels = defaultdict(set)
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
