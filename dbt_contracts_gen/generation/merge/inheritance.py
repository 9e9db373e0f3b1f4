"""Keep the user's words in effect once their model has versions.

In dbt a version's column, constraints or tests replace the model's. So what the user wrote on the
model is copied into each version, and the copy is ours: it follows the original on every run.
"""

import re
from collections.abc import Collection
from typing import Any

from msgspec import Struct

from dbt_contracts_gen.dbt_project.yaml_versions import latest_in_entry
from dbt_contracts_gen.generation.merge.notes import Notes, users_value_stays
from dbt_contracts_gen.generation.merge.record import Ownership
from dbt_contracts_gen.generation.merge.repeats import Said, without_repeats
from dbt_contracts_gen.generation.merge.statements import (
    ENTRY,
    SELECTOR,
    Place,
    Statement,
    config_of,
    is_enforced,
    put,
    statements,
    without,
)
from dbt_contracts_gen.model.semver import dbt_version
from dbt_contracts_gen.yamlio.data import Entry, children

_JINJA = re.compile(r"\{[{%#]")
_LEADING_KEYS = ("name", "data_type", "description", "quote", "config")
_NEVER_COPIED = frozenset({"name", "data_type", "tests", "constraints", "tags"})


class VersionInheritance(Struct, frozen=True):
    theirs: dict[Place, Entry]  # the hand-written part of each node that has one
    owned: Ownership
    notes: Notes
    tests_key: str
    latest: Any  # the entry's `latest_version` today, whoever wrote it

    def fit(self, wanted: Entry) -> Entry:
        """The lowered entry, less what the user has, plus what a version would hide."""
        if "pre-hook" in config_of(self.theirs[ENTRY]):
            wanted = _with_dashed_hook(wanted)
        if "versions" not in wanted:
            names = (column["name"] for column in children(wanted, "columns"))
            theirs = {name: self._said(Place(None, name)) for name in (None, *names)}
            return without_repeats(wanted, ENTRY, theirs, self.notes)
        versions = children(wanted, "versions")
        known = {column["name"].lower() for v in versions for column in children(v, "columns")}
        if "time_spine" in self._said(ENTRY):
            self.notes.lost_on_versions("time_spine")
        their_versions = {place.version for place in self.theirs if self.wrote_version(place)}
        if uncovered := their_versions - {str(version["v"]) for version in versions}:
            wanted = self._beside(wanted, uncovered)
            versions = children(wanted, "versions")
        elif is_enforced(versions[-1], wanted):
            for name in self._model_columns():
                if name.lower() not in known:
                    self.notes.column_left_out(Place(None, name))
        return wanted | {"versions": [self._version(wanted, v, known) for v in versions]}

    def _beside(self, wanted: Entry, uncovered: set[str | None]) -> Entry:
        """Versions that have no contract get none of our config, and may stay the latest."""
        config = config_of(wanted)
        versions = [v | {"config": config | config_of(v)} for v in children(wanted, "versions")]
        fitted = {key: value for key, value in wanted.items() if key != "config"}
        entry = self.theirs[ENTRY]
        listed = {
            dbt_version(version.get("v")): version["v"] for version in children(entry, "versions")
        }
        latest = self.latest or listed[latest_in_entry(entry)]
        if str(latest) in uncovered:
            fitted["latest_version"] = latest
        return fitted | {"versions": versions}

    def wrote_version(self, place: Place) -> bool:
        return bool(place.version and not place.column and self._is_hand_written(place, "v"))

    def _version(self, entry: Entry, version: Entry, known: set[str]) -> Entry:
        place = Place(str(version["v"]))
        names = [column["name"] for column in children(version, "columns")]
        inherited, originals = self._model_columns_for(
            place, names, known, is_enforced(version, entry)
        )
        absent = known.union(map(str.lower, self._model_columns())) - set(map(str.lower, names))
        from_model = {name: self._from_model_column(place, name, originals) for name in names}
        lists = self._from_model_lists(place, absent)
        theirs: dict[str | None, Said] = {None: lists | self._said(place)}
        for name in names:
            theirs[name] = from_model[name] | self._said(Place(place.version, name))

        version = without_repeats(version, place, theirs, self.notes)
        version = self._with_model_lists(self._unhidden(entry, version, place), place, lists)
        columns = [
            self._with_model_column(column, from_model[column["name"]], originals, inherited)
            for column in children(version, "columns")
        ]
        excluded = [name for name in self._model_columns() if name not in inherited]
        if excluded and Place(place.version, SELECTOR) not in self.theirs:
            columns.insert(0, {"include": "all", "exclude": excluded})
        return {k: v for k, v in version.items() if k != "columns"} | {"columns": columns}

    def _model_columns_for(
        self, place: Place, names: list[str], known: set[str], enforced: bool
    ) -> tuple[set[str], dict[str, str]]:
        """The model's columns that the version inherits; and all that apply, by lower-case name.

        dbt puts inherited columns first, and builds an enforced table in that order. So only those
        that lead the contract's order are inherited. The others get their tests by copy.
        """
        theirs = self._model_columns()
        if selector := self.theirs.get(Place(place.version, SELECTOR)):
            include, exclude = selector.get("include") or [], selector.get("exclude") or []
            chosen = theirs if include in ("all", "*") else [n for n in theirs if n in include]
            return set(chosen) - set(exclude), {n.lower(): n for n in chosen if n not in exclude}
        inherited: list[str] = []
        for name in theirs:
            is_next = names[len(inherited) : len(inherited) + 1] == [name]
            if is_next if enforced else (name in names or name.lower() not in known):
                inherited.append(name)
        return set(inherited), {name.lower(): name for name in theirs}

    def _from_model_column(self, version: Place, name: str, originals: dict[str, str]) -> Said:
        if name.lower() not in originals:
            return {}
        said = self._said(Place(None, originals[name.lower()]))
        if self._is_hand_written(Place(version.version, name), "name"):
            return _of_kind(said, "tests.")  # their own version column hides the rest already
        return {label: said[label] for label in said if label not in _NEVER_COPIED}

    def _with_model_column(
        self, column: Entry, said: Said, originals: dict[str, str], inherited: set[str]
    ) -> Entry:
        ours = statements(column) if said else {}
        for label, statement in said.items():
            if label.startswith("tests."):
                if column["name"] not in inherited:
                    column = _with(column, label, self._test_for_a_version(statement))
            elif label not in ours or statement.listed:
                column = _with(column, label, statement)
            elif users_value_stays(label):
                original = Place(None, originals[column["name"].lower()])
                self.notes.compare_kept(original, label, statement, ours[label].value)
                column = _with(column, label, statement)
        return {key: column[key] for key in _LEADING_KEYS if key in column} | column

    def _from_model_lists(self, version: Place, absent_columns: set[str]) -> Said:
        """The model's constraints and tests that make sense for a version."""
        found: Said = {}
        for kind in ("constraints.", "tests."):
            if not self._replaced_by_hand(version, kind):
                found |= _of_kind(self._said(ENTRY), kind)
        return {k: v for k, v in found.items() if not names_a_column(v.value, absent_columns)}

    def _with_model_lists(self, version: Entry, place: Place, lists: Said) -> Entry:
        hiding = statements(version) | self._said(place)
        for kind in ("constraints.", "tests."):
            fitting = _of_kind(lists, kind)
            is_partial = len(fitting) < len(_of_kind(self._said(ENTRY), kind))
            if self._replaced_by_hand(place, kind) or not (is_partial or _of_kind(hiding, kind)):
                continue
            for label, item in fitting.items():
                copy = self._test_for_a_version(item) if kind == "tests." else item
                version = _with(version, label, copy)
            if kind == "tests." and not fitting and not _of_kind(hiding, kind):
                version = version | {self.tests_key: []}
        return version

    def _unhidden(self, entry: Entry, version: Entry, place: Place) -> Entry:
        """Let the model's own description, meta, date and table name show through."""
        said, ours = self._said(ENTRY), statements(version)
        hiding = [label for label in ours if label in said and users_value_stays(label)]
        for label in hiding:
            self.notes.compare_kept(ENTRY, label, said[label], ours[label].value)
        version = without(version, [ours[label] for label in hiding])
        if self.wrote_version(place):
            return version
        if "deprecation_date" in said and "deprecation_date" not in ours:
            put(version, said["deprecation_date"])
        # The model's alias is the first version's table, even after that version is gone.
        is_later = place.version != str(entry["versions"][0]["v"])
        needs_table = is_later or "alias" in self.owned.get(place, ())
        if "alias" in said and "alias" not in ours and needs_table:
            put(version, Statement(("config", "alias"), f"{entry['name']}_v{place.version}"))
        return version

    def _test_for_a_version(self, test: Statement) -> Statement:
        return Statement((self.tests_key,), shielded(test.value), listed=True)

    def _replaced_by_hand(self, version: Place, kind: str) -> bool:
        said = self._said(version)
        is_emptied = kind == "tests." and "tests" in said
        return is_emptied or (self.wrote_version(version) and bool(_of_kind(said, kind)))

    def _said(self, place: Place) -> Said:
        return statements(self.theirs[place]) if place in self.theirs else {}

    def _model_columns(self) -> list[str]:
        return [place.column for place in self.theirs if place.column and not place.version]

    def _is_hand_written(self, place: Place, key: str) -> bool:
        return place in self.theirs and key not in self.owned.get(place, ())


def shielded(value: Any) -> Any:
    """Under `versions`, dbt renders a test once more than it does on the model."""
    if isinstance(value, dict):
        return {name: shielded(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [shielded(item) for item in value]
    if not isinstance(value, str) or not _JINJA.search(value):
        return value
    if "endraw" not in value:
        return f"{{% raw %}}{value}{{% endraw %}}"
    return _JINJA.sub(lambda found: f"{{{{ '{found[0]}' }}}}", value)


def _with_dashed_hook(node: Entry) -> Entry:
    """dbt refuses both spellings at once, and on a model it renders this one a pass earlier."""
    config = dict(config_of(node))
    if hooks := config.pop("pre_hook", None):
        node = node | {"config": config | {"pre-hook": hooks if "v" in node else shielded(hooks)}}
    versions = [_with_dashed_hook(version) for version in children(node, "versions")]
    return node | {"versions": versions} if versions else node


def _with(node: Entry, label: str, statement: Statement) -> Entry:
    """A copy with the user's statement, in place of ours of the same label."""
    present = statements(node).get(label)
    node = without(node, [present] if present and statement.listed else [])
    put(node, statement)
    return node


def _of_kind(said: Said, kind: str) -> Said:
    return {label: statement for label, statement in said.items() if label.startswith(kind)}


def names_a_column(value: Any, columns: Collection[str]) -> bool:
    """Whether a test or constraint mentions one of these columns, outside SQL strings."""
    if isinstance(value, dict):
        skipped = ("name", "description", "type", "to", "to_columns", "field", "values", "meta")
        return any(names_a_column(v, columns) for k, v in value.items() if k not in skipped)
    if isinstance(value, list):
        return any(names_a_column(item, columns) for item in value)
    words = re.findall(r"'[^']*'|\w+", str(value).lower())
    return any(word in columns for word in (*words, str(value).lower().strip('"`')))
