"""Notice what a person changed among the statements that we wrote."""

from typing import Any

from dbt_contracts_gen.dbt_project.written_tests import BOOKKEEPING, test_parts
from dbt_contracts_gen.generation.merge.notes import Notes
from dbt_contracts_gen.generation.merge.record import Ownership, Record
from dbt_contracts_gen.generation.merge.statements import (
    IDENTITY,
    Place,
    Statement,
    digest,
    statements,
    walk,
)
from dbt_contracts_gen.yamlio.data import Entry
from dbt_contracts_gen.yamlio.splice.values import same

Written = dict[Place, dict[str, Statement]]


def report_hand_edits(entry: Entry, record: Record, written: Written, notes: Notes) -> list[Place]:
    """Returns the places whose description was edited, and is the user's from now on."""
    current = _owned_statements(entry, record.wrote, notes.name)
    if not record.checksum or (found := checksum(current)) == record.checksum:
        return []
    parts = [value.partition("-")[::2] for value in (record.checksum, found, checksum(written))]
    taken_over = []
    for place, labels in record.wrote.items():
        for label in sorted(labels):
            then, now, wanted = (part[label != "description"] for part in parts)
            typed, ours = (side.get(place, {}).get(label) for side in (current, written))
            if now == then or same(_essence(label, typed), _essence(label, ours)):
                continue
            if typed and label == "description":
                notes.description_taken_over(place, typed)
                taken_over.append(place)
            elif place in current or label in IDENTITY:
                # If the contract changed too, we can't tell its changes from the person's.
                notes.hand_edit(place, label, typed, sure=wanted == then)
    return taken_over


def _owned_statements(entry: Entry, owned: Ownership, name: str) -> Written:
    found: Written = {}
    for place, node in walk(entry):
        if labels := owned.get(place):
            here = statements(node, place.test_prefix(name))
            found.setdefault(place, {label: here[label] for label in here if label in labels})
    return found


def checksum(written: Written) -> str:
    descriptions: Entry = {}
    others: Entry = {}
    for place, found in written.items():
        prefix = f"{place.version} {place.column} "
        for label, statement in found.items():
            values = descriptions if label == "description" else others
            is_test = label.startswith("tests.")
            values[prefix + label] = _essence(label, statement) if is_test else statement.value
    return f"{digest(descriptions)}-{digest(others)}"


def _essence(label: str, statement: Statement | None) -> Any:
    """The value, without what a user may add to a test of ours."""
    if statement is None or not label.startswith("tests."):
        return statement and statement.value
    kind, body = test_parts(statement.value)
    if not isinstance(config := body.get("config"), dict):
        return statement.value
    kept = {key: value for key, value in config.items() if key not in BOOKKEEPING}
    return {kind: {key: value for key, value in (body | {"config": kept}).items() if value}}


def with_bookkeeping(ours: Statement, present: Statement | None) -> Statement:
    config = test_parts(present.value)[1].get("config") if present else None
    if not isinstance(config, dict) or not BOOKKEEPING.intersection(config):
        return ours
    kind, body = test_parts(ours.value)
    if not isinstance(ours.value, dict) or kind not in ours.value:
        return ours
    added = {key: value for key, value in config.items() if key in BOOKKEEPING}
    our_config = body.get("config", {})
    tags = added.pop("tags", [])
    theirs = [
        t for t in (tags if isinstance(tags, list) else [tags]) if not str(t).startswith("dcg_")
    ]
    if tags := [
        *our_config.get("tags", []),
        *(t for t in theirs if t not in our_config.get("tags", [])),
    ]:
        our_config = our_config | {"tags": tags}
    rest = {key: value for key, value in body.items() if key != "config"}
    config = added | our_config
    return ours._replace(value={kind: rest | ({"config": config} if config else {})})
