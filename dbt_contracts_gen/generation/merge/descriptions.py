"""A description of the user's that says what the contract does follows the contract's edits."""

from collections.abc import Mapping
from copy import deepcopy

from dbt_contracts_gen.generation.merge.notes import Notes
from dbt_contracts_gen.generation.merge.record import Record, short_digest
from dbt_contracts_gen.generation.merge.statements import ENTRY, Place, walk
from dbt_contracts_gen.yamlio.data import Entry


def following(
    entry: Entry, theirs: Mapping[Place, Entry], goal: Entry, record: Record, notes: Notes
) -> tuple[Entry, dict[Place, str]]:
    """The entry with those descriptions brought up to date, and which they now are."""
    typed = {p: node["description"] for p, node in theirs.items() if node.get("description")}
    if not typed:
        return entry, {}
    nodes, latest = dict(walk(goal)), str(goal.get("latest_version"))
    follows, edits = dict[Place, str](), dict[Place, str]()
    for place, text in typed.items():
        in_latest = Place(latest, place.column) if place != ENTRY and not place.version else place
        wanted = (nodes.get(place) or nodes.get(in_latest) or {}).get("description")
        if not (wanted and isinstance(text, str)):
            continue
        was, now = record.follows.get(place), _digest(wanted)
        if "doc(" in text:  # its text is in another file, which we leave alone
            follows[place] = now
            if was not in (None, now):
                notes.doc_block_kept(place)
        elif _digest(text) in (was, now):
            follows[place] = now
            edits |= {place: wanted} if _digest(text) != now else {}
    if edits:
        entry = deepcopy(entry)
        for place, node in walk(entry):
            node.update({"description": edits[place]} if place in edits else {})
    return entry, follows


def without_followers(
    theirs: dict[Place, Entry], follows: Mapping[Place, str]
) -> dict[Place, Entry]:
    """Each version then shows its own contract's text, and not a copy of the model's."""
    return {
        place: {key: value for key, value in node.items() if key != "description"}
        if place in follows and "doc(" not in node["description"]
        else node
        for place, node in theirs.items()
    }


def _digest(text: str) -> str:
    return short_digest(text.split())
