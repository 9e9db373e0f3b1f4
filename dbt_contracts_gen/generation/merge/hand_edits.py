"""Notice what a person changed among the statements that we wrote."""

from dbt_contracts_gen.dbt_project.written_tests import BOOKKEEPING, test_parts
from dbt_contracts_gen.generation.merge.notes import Notes
from dbt_contracts_gen.generation.merge.record import UNKNOWN, Ownership, digest_of
from dbt_contracts_gen.generation.merge.statements import (
    IDENTITY,
    Place,
    Statement,
    statements,
    walk,
)
from dbt_contracts_gen.yamlio.data import Entry


def report_hand_edits(entry: Entry, was: Ownership, now: Ownership, notes: Notes) -> list[Place]:
    """Returns the places whose description was edited, and is the user's from now on."""
    nodes = dict(reversed(list(walk(entry))))
    taken_over = []
    for place, labels in was.items():
        found = statements(nodes.get(place, {}), place.test_prefix(notes.name))
        for label, then in sorted(labels.items()):
            typed = found.get(label)
            if (digest_of(label, typed) if typed else None) in (
                then,
                now.get(place, {}).get(label),
            ):
                continue
            if typed and label == "description":
                notes.description_taken_over(place, typed)
                taken_over.append(place)
            elif place in nodes or label in IDENTITY:
                notes.hand_edit(place, label, typed, sure=then != UNKNOWN)
    return taken_over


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
