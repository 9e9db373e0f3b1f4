"""Merge one entry as data: take out what we wrote last time, and put in what we want now."""

from typing import Any, TypeVar

from msgspec import Struct, field

from dbt_contracts_gen.adapters.type_parsing import parse_type
from dbt_contracts_gen.generation.lowered import Target
from dbt_contracts_gen.generation.merge.descriptions import following, without_followers
from dbt_contracts_gen.generation.merge.equal_tests import StandIn
from dbt_contracts_gen.generation.merge.format_1 import without_record
from dbt_contracts_gen.generation.merge.hand_edits import report_hand_edits, with_bookkeeping
from dbt_contracts_gen.generation.merge.inheritance import VersionInheritance
from dbt_contracts_gen.generation.merge.notes import Notes, users_value_stays
from dbt_contracts_gen.generation.merge.properties import Found, users_part
from dbt_contracts_gen.generation.merge.record import Ownership, Record, digest_of
from dbt_contracts_gen.generation.merge.statements import (
    ENTRY,
    IDENTITY,
    SELECTOR,
    NotAContainer,
    Place,
    Statement,
    config_of,
    is_enforced,
    put,
    statements,
    walk,
    without,
)
from dbt_contracts_gen.model.errors import DcgError
from dbt_contracts_gen.model.finding import Finding
from dbt_contracts_gen.model.location import Location
from dbt_contracts_gen.model.records import replace
from dbt_contracts_gen.yamlio.data import Entry, children
from dbt_contracts_gen.yamlio.splice.values import (
    CommentedOut,
    Overriding,
    as_list,
    as_read_back,
    same,
)

T = TypeVar("T")


class Wanted(Struct, frozen=True):
    entry: Entry
    record: Record  # where it comes from; the merge fills in the rest
    orders_columns: bool = False


class Merged(Struct, frozen=True):
    entry: Entry | None  # None: nothing is left of it
    record: Record | None
    findings: tuple[Finding, ...] = ()
    stand_ins: dict[str, StandIn] = field(default_factory=dict)


def merge_entry(found: Found | None, wanted: Wanted | None, target: Target, at: Location) -> Merged:
    existing, record = (without_record(found.entry), found.record) if found else (None, None)
    name = str((existing or (wanted.entry if wanted else {})).get("name"))
    goal, notes = as_read_back(wanted.entry) if wanted else None, Notes(name, at)
    if existing and record and wanted and same(existing, goal):  # as on most runs
        said = (
            (place, statements(node, place.test_prefix(name))) for place, node in walk(existing)
        )
        if _digests(dict(said)) == record.wrote:
            return Merged(existing, replace(wanted.record, wrote=record.wrote))
    if existing and not record and any(map(_names_a_contract, walk(existing))):
        notes.record_missing()
    record = record or Record()
    try:
        merger = _Merger(name, target, record, notes, goal)
        entry, now = merger.run(existing, wanted)
        is_settled = not existing or (now.wrote == record.wrote and same(entry, existing))
        if not is_settled and (
            lost := report_hand_edits(existing or {}, record.wrote, now.wrote, notes)
        ):
            wrote = {place: dict(labels) for place, labels in record.wrote.items()}
            for place in lost:
                del wrote[place]["description"]
            entry, now = _Merger(name, target, replace(record, wrote=wrote), notes, goal).run(
                existing, wanted
            )
    except NotAContainer as error:
        cause = f"dcg must add to `{error}` of {name}, which is not a mapping"
        raise DcgError(cause, "write its keys out, one on a line", at) from None
    return Merged(entry, now if wanted else None, tuple(notes.findings), notes.stand_ins)


def _digests(written: dict[Place, dict[str, Statement]]) -> Ownership:
    return {
        place: {label: digest_of(label, statement) for label, statement in said.items()}
        for place, said in written.items()
    }


def _names_a_contract(found: tuple[Place, Entry]) -> bool:
    return not found[0].column and "meta.data_contract" in statements(found[1])


class _Merger(Struct):
    name: str
    target: Target
    record: Record
    notes: Notes
    goal: Entry | None
    orders_columns: bool = False
    written: dict[Place, dict[str, Statement]] = field(default_factory=dict)

    def run(self, existing: Entry | None, wanted: Wanted | None) -> tuple[Entry | None, Record]:
        self.orders_columns = bool(wanted and wanted.orders_columns)
        goal, follows = self.goal, dict[Place, str]()
        if existing and goal:
            theirs = users_part(existing, self.record)
            existing, follows = following(existing, theirs, goal, self.record, self.notes)
            goal = self._fitted(goal, without_followers(theirs, follows), existing)
        self.goal = goal
        merged = self._node(existing, goal, ENTRY)
        wrote = _digests({p: said for p, said in self.written.items() if said or p in follows})
        record = replace(wanted.record if wanted else Record(), wrote=wrote, follows=follows)
        return _with_lists_for_versions(merged) if merged and wanted else merged, record

    def _fitted(self, goal: Entry, theirs: dict[Place, Entry], existing: Entry) -> Entry:
        latest, tests_key = existing.get("latest_version"), self.target.tests_key
        inheritance = VersionInheritance(theirs, self.record.wrote, self.notes, tests_key, latest)
        if "versions" not in goal and any(map(inheritance.wrote_version, theirs)):
            cause = f"{self.name} has versions here, but its contract says `versioned: false`"
            raise DcgError(cause, "remove one or the other", self.notes.at)
        has_own_lines = len(theirs) > 1 or len(statements(theirs[ENTRY])) > 1
        return inheritance.fit(goal) if has_own_lines else goal

    def _node(self, existing: Entry | None, goal: Entry | None, place: Place) -> Entry | None:
        prefix = place.test_prefix(self.name)
        wanted = statements(goal, prefix) if goal else {}
        self.written[place] = wanted if existing is None else {}
        if existing is None:
            node = dict(goal or {})
        else:
            node = self._statements(existing, wanted, place, prefix)
            if node.keys() != existing.keys():
                order = _woven(list(existing), list(goal or ()))
                node = {key: node[key] for key in order if key in node} | node
        for key in place.child_keys:
            items = self._children(existing, goal, key, place)
            if children(existing, key) and not items:
                del node[key]
            elif items:
                if key not in (existing or ()):
                    node.pop(key, None)  # a long list goes last
                node[key] = as_list(items)
        is_ours = place.column == SELECTOR or not all(self._is_users(place, k) for k in IDENTITY)
        return None if goal is None and is_ours and node.keys() <= set(IDENTITY) else node

    def _statements(
        self, existing: Entry, wanted: dict[str, Statement], place: Place, prefix: str
    ) -> Entry:
        owned = self.record.wrote.get(place, {})
        found = statements(existing, prefix)
        is_untouched = found == wanted and found.keys() == owned.keys()
        if is_untouched and all(same(found[label].value, wanted[label].value) for label in found):
            self.written[place] = wanted
            return dict(existing)
        node = without(existing, [found[k] for k in found if k in owned and k not in IDENTITY])
        for label, ours in wanted.items():
            theirs = found.get(label)
            if theirs is None or label in owned:
                put(node, with_bookkeeping(ours, theirs) if label.startswith("tests.") else ours)
            elif label in IDENTITY or self._agree(label, theirs, ours):
                continue
            elif users_value_stays(label):
                self.notes.compare_kept(place, label, theirs, ours.value)
                continue
            elif label == "latest_version":  # moving it is the purpose of `promote`
                put(node, theirs._replace(value=ours.value))
                continue
            else:
                self.notes.overridden(place, label, theirs, ours.value)
                put(node, theirs._replace(value=Overriding(ours.value)))
            self.written[place][label] = ours
        return _in_list_order(node, found, prefix)

    def _agree(self, label: str, theirs: Statement, ours: Statement) -> bool:
        if label == "data_type":
            types = {parse_type(str(s.value), self.target.adapter) for s in (theirs, ours)}
            return len(types) == 1
        if label == "description":
            return str(theirs.value).split() == str(ours.value).split()
        return ours.listed or str(theirs.value) == str(ours.value)

    def _children(
        self, existing: Entry | None, goal: Entry | None, key: str, place: Place
    ) -> list[Any]:
        goals = {place.below(key, child): child for child in children(goal, key)}
        present: dict[Place | int, Any] = {}  # what we can't match is kept under its index
        items = existing.get(key) if existing else None
        for index, item in enumerate(items if isinstance(items, list) else ()):
            inner = place.below(key, item) if isinstance(item, dict) else index
            present[index if inner in present else inner] = item
        merged: list[Any] = []
        for inner in self._order(list(present), list(goals)):
            if isinstance(inner, int):
                merged.append(present[inner])
                continue
            node = self._node(present.get(inner), goals.get(inner), inner)
            if node is not None and inner not in goals:
                merged.append(self._leftover(node, inner, goal))
            elif node is not None:
                merged.append(node)
        return merged

    def _order(self, present: list[Place | int], goals: list[Place | int]) -> list[Place | int]:
        """The contract's order, unless the user placed some: those stay, except in place."""
        is_all_ours = all(
            isinstance(place, Place) and not all(self._is_users(place, k) for k in IDENTITY)
            for place in present
            if not (isinstance(place, Place) and place.column == SELECTOR)
        )
        return (
            _woven(goals, present) if is_all_ours or self.orders_columns else _woven(present, goals)
        )

    def _leftover(self, node: Entry, place: Place, parent_goal: Entry | None) -> Any:
        """A version or column that no contract has, and that holds text of the user's."""
        is_shared = place.version is None and "versions" in (self.goal or ())
        is_enforced_here = (
            not is_shared and parent_goal is not None and is_enforced(parent_goal, self.goal)
        )
        if place.column == SELECTOR:
            return node
        if self._is_users(place, "name" if place.column else "v"):
            if place.column and is_enforced_here:
                self.notes.column_in_the_way(place)
            return node
        is_in_live_parent = parent_goal is not None or self._is_users(Place(place.version), "v")
        if place.column and not (is_enforced_here or (place.version and is_in_live_parent)):
            return node
        self.notes.commented_out(place)
        return CommentedOut(node)

    def _is_users(self, place: Place, label: str) -> bool:
        return label not in self.record.wrote.get(place, ())


def _woven(leading: list[T], following: list[T]) -> list[T]:
    """`leading` in its order, with each of the others after the one that it follows."""
    if not leading or leading == following:
        return following
    order, position = list(leading), 0
    for item in following:
        if item not in order:
            order.insert(position, item)
        position = order.index(item) + 1
    return order


def _with_lists_for_versions(entry: Entry) -> Entry:
    """dbt joins a version's list to the model's, and would take `tags: pii` letter by letter."""
    config = config_of(entry)
    versions = [config_of(version) for version in children(entry, "versions")]
    lone = {
        key: [value]
        for key, value in config.items()
        if not isinstance(value, list) and any(isinstance(v.get(key), list) for v in versions)
    }
    return entry | {"config": config | lone} if lone else entry


def _in_list_order(node: Entry, found: dict[str, Statement], prefix: str) -> Entry:
    """Tests, constraints and tags keep their places, and new ones go last."""
    positions = {label: index for index, label in enumerate(found)}
    listed = {label: item for label, item in statements(node, prefix).items() if item.listed}
    order = sorted(listed, key=lambda label: positions.get(label, len(positions)))
    if order == list(listed):
        return node
    ordered = without(node, list(listed.values()))
    for label in order:
        put(ordered, listed[label], respell=False)
    return {key: ordered[key] for key in node}
